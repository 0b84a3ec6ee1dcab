#include "ocltune/runtime/launch_record.hpp"

#include <bit>

#include "ocltune/runtime/json.hpp"

namespace ocltune {

OCLTUNE_JSON_MEMBERS(ArgumentForm, kind, bytes, region, offset, details)
OCLTUNE_JSON_MEMBERS(LaunchValues, global, offset, values, extents, memory_bytes)
OCLTUNE_JSON_MEMBERS(RecordedSample, launch, time_ms, before, after)
OCLTUNE_JSON_MEMBERS(LaunchRecord, program, kernel, device, layout, local, has_many_ranges,
                     launches, time_ms, listed, has_unlisted, extremes, samples, obstacle)
OCLTUNE_JSON_MEMBERS(RecordingSettings, kernels, limit_bytes, programs_folder)

std::size_t LaunchValues::magnitude() const {
  std::size_t items = 1;
  for (const std::size_t length : global) items *= length;
  return (std::bit_width(items - 1) + 1) / 2;
}

std::string layout_text(const Layout& layout) {
  static constexpr std::array names = {"unset", "bytes",   "reserved", "buffer",
                                       "image", "sampler", "svm",      "pipe"};
  std::string text;
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const ArgumentForm& form = layout[index];
    if (index > 0) text += ", ";
    if (form.bytes > 0) text += std::to_string(form.bytes) + " ";
    text += names.at(static_cast<std::size_t>(form.kind));
    std::size_t stated = form.details.size();
    while (stated > 0 && form.details[stated - 1] == 0) --stated;
    for (std::size_t at = 0; at < stated; ++at) text += " " + std::to_string(form.details[at]);
    if (form.is_memory() && form.region != index) text += " in " + std::to_string(form.region);
    if (form.offset > 0) text += " at " + std::to_string(form.offset);
  }
  return text;
}

std::string records_text(const std::vector<const LaunchRecord*>& records) {
  Json list = Json::array();
  for (const LaunchRecord* record : records) list.push_back(*record);
  return json_text(list);
}

std::vector<LaunchRecord> parse_records(std::string_view text) { return parse_json(text); }

std::string settings_text(const RecordingSettings& settings) { return json_text(settings); }

RecordingSettings parse_settings(std::string_view text) { return parse_json(text); }

}  // namespace ocltune
