#include "ocltune/layer/recording.hpp"

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstring>

#include "ocltune/layer/files.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune::layer {
namespace {

namespace fs = std::filesystem;
using Kind = ArgumentForm::Kind;

/// A kernel that ends with 1 % of the time had at least a quarter of that at its last sample.
constexpr double least_stored_share = 0.002;
/// Further samples only add checks, which each trial pays for.
constexpr std::size_t most_bytes_of_further_samples = std::size_t{256} << 20;

/// The ranges and extents, then each scalar. The types are unknown, so a scalar is taken as a
/// signed integer.
std::vector<std::int64_t> numbers_of(const LaunchValues& launch) {
  std::vector<std::int64_t> numbers(launch.global.begin(), launch.global.end());
  numbers.insert(numbers.end(), launch.offset.begin(), launch.offset.end());
  for (const Extents& extents : launch.extents) {
    numbers.insert(numbers.end(), extents.begin(), extents.end());
  }
  for (const auto& value : launch.values) {
    if (value.empty() || value.size() > most_followed_bytes) continue;
    // A vector or a struct counts as a row of 32-bit words, as well as one of 64-bit words.
    for (const std::size_t width : {std::min<std::size_t>(value.size(), 4), std::size_t{8}}) {
      for (std::size_t at = 0; at + width <= value.size(); at += width) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &value[at], width);
        numbers.push_back(static_cast<std::int64_t>(bits << (64 - 8 * width)));
      }
    }
  }
  return numbers;
}

/// The extremes of a number's bits, taken with and without a sign, hold those of its value, whether
/// it is signed, unsigned or real.
void note_extremes(LaunchRecord& record, std::vector<std::int64_t>& bounds,
                   const LaunchValues& launch) {
  const std::vector<std::int64_t> numbers = numbers_of(launch);
  const bool is_first = bounds.empty();
  bounds.resize(4 * numbers.size());
  for (std::size_t slot = 0; slot < bounds.size(); ++slot) {
    std::int64_t number = numbers[slot / 4];
    if (slot % 2 == 1) number = ~number;
    if (slot % 4 >= 2) number ^= INT64_MIN;
    if (!is_first && number <= bounds[slot]) continue;
    bounds[slot] = number;
    if (!is_first) record.extremes[slot] = launch;
  }
}

bool is_listed(const LaunchRecord& record, const LaunchValues& launch) {
  return std::ranges::any_of(
      record.listed, [&](const LaunchValues& listed) { return listed.has_numbers_of(launch); });
}

bool has_telling_sample(const LaunchRecord& record) {
  return std::ranges::any_of(
      record.samples, [](const RecordedSample& sample) { return sample.before != sample.after; });
}

std::string obstacle_in(const Layout& layout, const LaunchValues& launch) {
  for (std::size_t index = 0; index < layout.size(); ++index) {
    const ArgumentForm& form = layout[index];
    if (form.kind == Kind::shared_virtual_memory) return "it takes shared virtual memory";
    if (form.kind == Kind::unset) return "an argument is set through an extension";
    if (form.kind == Kind::pipe) return "it takes a pipe";
    if (!form.is_memory()) continue;
    const ArgumentForm& first = layout[form.region];
    const bool is_same = form == first && launch.extents[index] == launch.extents[form.region];
    if ((form.kind == Kind::image || first.kind == Kind::image) && !is_same) {
      return "an image shares its memory with another argument";
    }
  }
  return "";
}

}  // namespace

Recording::Recording(fs::path folder)
    : folder_(std::move(folder)),
      settings_(parse_settings(read_file(folder_ / settings_file).value())),
      // A process number comes round again, and stays the same when a process runs another program.
      file_(folder_ / records_folder /
            (std::to_string(std::chrono::steady_clock::now().time_since_epoch().count()) + "-" +
             std::to_string(getpid()))) {
  save();
}

std::string Recording::add_program(const Build& build) {
  if (build.hash.empty()) return "";
  const fs::path programs = settings_.programs_folder;
  if (build.is_binary) {
    std::error_code none_yet;
    for (const fs::path& program : fs::directory_iterator(programs, none_yet)) {
      if (fs::exists(program / program_binaries_folder / build.hash)) return program.filename();
    }
    return "";
  }
  const fs::path program = programs / build.hash;
  if (fs::exists(program / program_options_file)) return build.hash;
  write_private_file(program / program_source_folder / program_main_file, build.source.text);
  for (const auto& [name, text] : build.source.headers) {
    write_private_file(program / program_source_folder / name, text);
  }
  write_private_file(program / program_options_file, build.source.options);
  return build.hash;
}

void Recording::add_binary(const Build& build, const std::string& binary_hash) {
  const fs::path program = fs::path(settings_.programs_folder) / add_program(build);
  write_private_file(program / program_binaries_folder / binary_hash, "");
}

LaunchRecord& Recording::record_for(const LaunchRecord& blank, const LaunchValues& launch) {
  std::string key = blank.program + blank.obstacle + " " + blank.kernel + " " + blank.device + " " +
                    layout_text(blank.layout) + " " + std::to_string(launch.global.size());
  for (const std::size_t size : blank.local) key += " " + std::to_string(size);
  std::vector<LaunchRecord*>& ranges = ranges_[key];
  for (LaunchRecord* record : ranges) {
    const LaunchValues& first = record->listed.front();
    if (record->has_many_ranges ? first.magnitude() == launch.magnitude()
                                : first.has_shape_of(launch)) {
      return *record;
    }
  }
  LaunchRecord& record = records_.emplace_back(blank);
  record.has_many_ranges = ranges.size() >= most_launch_shapes;
  record.listed = {launch};
  if (record.obstacle.empty()) record.obstacle = obstacle_in(record.layout, launch);
  if (!record.obstacle.empty()) uncapturable_.insert(&record);
  ranges.push_back(&record);
  has_new_record_ = true;
  return record;
}

bool Recording::wants_sample(LaunchRecord& record, const LaunchValues& launch) const {
  const bool is_chosen =
      settings_.kernels.empty() || std::ranges::count(settings_.kernels, record.kernel) > 0;
  if (!is_chosen || uncapturable_.contains(&record)) return false;
  // Launches 0, 4, 16, 64 and so on spread over a run of any length.
  const std::size_t index = record.launches;
  const bool is_due =
      index == 0 || (index > 1 && std::has_single_bit(index) && std::countr_zero(index) % 2 == 0);
  const bool has_new_numbers = record.listed.size() < 3 && !is_listed(record, launch);
  if (!is_due && !has_new_numbers && (index > 1 || has_telling_sample(record))) return false;
  std::size_t bytes = 0;
  for (const std::size_t memory : launch.memory_bytes) bytes += memory;
  if (has_telling_sample(record)) return bytes <= most_bytes_of_further_samples;
  if (bytes > settings_.limit_bytes) record.obstacle = over_limit();
  return bytes <= settings_.limit_bytes;
}

void Recording::add_launch(LaunchRecord& record, const LaunchValues& launch) {
  ++record.launches;
  note_extremes(record, bounds_[&record], launch);
  if (record.has_unlisted || is_listed(record, launch)) return;
  record.has_unlisted = record.listed.size() == most_listed_launches;
  if (!record.has_unlisted) record.listed.push_back(launch);
}

void Recording::add_time(LaunchRecord& record, double time_ms) {
  record.time_ms += time_ms;
  time_ms_ += time_ms;
}

void Recording::add_sample(LaunchRecord& record, RecordedSample sample, const Snapshot& before,
                           const Snapshot& after) {
  if (settings_.kernels.empty() && record.time_ms < least_stored_share * time_ms_) return;
  if (!before.has_succeeded() || !after.has_succeeded()) {
    record.obstacle = "the driver did not let its memory be read";
    return;
  }
  std::map<std::string, std::string_view> missing;
  const auto names_of = [&](const Snapshot& snapshot) {
    std::vector<std::string> names;
    for (const std::string& content : snapshot.regions()) {
      const std::string& name = names.emplace_back(content.empty() ? "" : content_hash(content));
      if (!content.empty() && !fs::exists(folder_ / data_folder / name)) missing[name] = content;
    }
    return names;
  };
  sample.before = names_of(before);
  sample.after = names_of(after);
  std::size_t bytes = stored_bytes();
  for (const auto& file : missing) bytes += file.second.size();
  // Half of the room is kept for the first samples of kernels that come later.
  if (bytes > settings_.limit_bytes / (has_telling_sample(record) ? 2 : 1)) {
    record.obstacle = over_limit();
    return;
  }
  try {
    for (const auto& [name, content] : missing) {
      write_private_file(folder_ / data_folder / name, content);
    }
  } catch (const std::system_error& error) {
    record.obstacle = "its data could not be written: " + error.code().message();
    return;
  }
  record.samples.push_back(std::move(sample));
  has_new_record_ = true;
}

void Recording::save() {
  std::vector<const LaunchRecord*> all;
  for (const LaunchRecord& record : records_) {
    if (record.launches > 0) all.push_back(&record);
  }
  saved_time_ms_ = time_ms_;
  has_new_record_ = false;
  // A process that outlives the capture must not bring its folder back.
  if (fs::exists(folder_)) write_private_file(file_, records_text(all));
}

void Recording::save_if_grown() {
  if (has_new_record_ || time_ms_ > 1.02 * saved_time_ms_) save();
}

/// Other processes write to the same folder.
std::size_t Recording::stored_bytes() const {
  std::size_t bytes = 0;
  for (const fs::directory_entry& file : fs::directory_iterator(folder_ / data_folder)) {
    std::error_code renamed;
    const std::size_t size = file.file_size(renamed);
    if (!renamed) bytes += size;
  }
  return bytes;
}

std::string Recording::over_limit() const {
  return "its data would take the capture past the limit of " +
         std::to_string(settings_.limit_bytes >> 20) +
         " MiB; raise --limit, or choose kernels with --kernel";
}

}  // namespace ocltune::layer
