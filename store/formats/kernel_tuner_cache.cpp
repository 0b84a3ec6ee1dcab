#include <algorithm>
#include <array>

#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/json_rows.hpp"

namespace ocltune {
namespace {

/// The file, its "cache" and an entry.
constexpr std::size_t entry_level = 3;

/// An entry's other numbers come from the script's metrics and observers.
constexpr std::array<std::string_view, 7> own_keys = {
    "time",          "compile_time",   "verification_time", "benchmark_time",
    "strategy_time", "framework_time", "timestamp"};

std::vector<std::string> parameter_names(const JsonNode& root) {
  std::vector<std::string> names;
  if (const JsonNode& keys = member(root, "tune_params_keys"); keys.IsArray()) {
    for (const JsonNode& key : keys.GetArray()) names.emplace_back(text_of(key));
  } else if (const JsonNode& lists = member(root, "tune_params"); lists.IsObject()) {
    for (const auto& list : members_of(lists)) names.emplace_back(text_of(list.name));
  } else {
    throw Error("the key 'tune_params_keys' is missing; add the list of the parameters' names");
  }
  return names;
}

/// The error stands under "__error__", or in older files in place of the objective, whatever it is.
std::string_view invalidity_of(const JsonNode& entry) {
  for (const auto& field : members_of(entry)) {
    const std::string_view invalidity = kernel_tuner_invalidity(text_of(field.value));
    if (!invalidity.empty()) return invalidity;
  }
  return entry.HasMember("__error__") ? "runtime" : "";
}

void add_entry(const JsonNode& entry, JsonRows& rows) {
  if (!entry.IsObject()) throw Error("expected an object with the parameters and 'time'");
  const std::string_view invalidity = invalidity_of(entry);
  if (invalidity == "constraints") return;
  Observation row;
  for (const char* key : {"compile_time", "verification_time", "benchmark_time"}) {
    row.cost_ms += std::max(0.0, number_of(member(entry, key)).value_or(0));
  }
  if (!invalidity.empty()) {
    row.status = invalidity == "compile" ? Status::compile_error : Status::launch_error;
  } else if (entry.HasMember("time") || entry.HasMember("times")) {
    set_time(row, number_of(member(entry, entry.HasMember("time") ? "time" : "times")));
  } else {
    throw Error("has no 'time'; add it in milliseconds, or remove the entry");
  }
  const double time_ms = row.value;
  rows.add(entry, std::move(row));
  for (const auto& field : members_of(entry)) {
    const std::string_view name = text_of(field.name);
    if (field.value.IsArray() || std::ranges::count(own_keys, name) > 0) continue;
    rows.add_metric(name, number_of(field.value));
  }
  rows.add_time(time_ms);
}

}  // namespace

std::string_view kernel_tuner_invalidity(std::string_view text) {
  if (!text.ends_with("Config")) return "";
  if (text == "CompilationFailedConfig") return "compile";
  if (text == "InvalidConfig") return "constraints";
  return text == "RuntimeFailedConfig" || text == "ErrorConfig" ? "runtime" : "";
}

Recording read_kernel_tuner_cache(const ResultsJson& json) {
  if (!json.fault().empty() && !json.is_cut()) throw Error(json.fault());
  const JsonNode& cache = member(json.root(), "cache");
  if (!cache.IsObject()) {
    throw Error(json.is_cut() ? "is cut off before its first result; tune for longer"
                              : "'cache' must be an object with an entry for each configuration");
  }
  JsonRows rows(parameter_names(json.root()));
  const auto* end = cache.MemberEnd();
  // An entry that was cut may lack its error, or the last digits of a number.
  const bool is_cut_inside = json.is_cut() && &json.root().MemberEnd()[-1].value == &cache;
  if (is_cut_inside && !cache.ObjectEmpty() &&
      (json.open_levels() >= entry_level || !end[-1].value.IsObject())) {
    --end;
  }
  for (const auto* entry = cache.MemberBegin(); entry != end; ++entry) {
    try {
      add_entry(entry->value, rows);
    } catch (const Error& error) {
      throw Error("cache: " + in_quotes(text_of(entry->name)) + ": " + error.what());
    }
  }
  return rows.finish();
}

}  // namespace ocltune
