#include "ocltune/measure/worker/batch_builder.hpp"

#include <algorithm>
#include <ctime>
#include <exception>
#include <optional>

#include "ocltune/device/session.hpp"
#include "ocltune/problem/source/program_part.hpp"

namespace ocltune {
namespace {

/// A finalist must be built again alone, so fewer would gain nothing.
constexpr std::size_t fewest_parts = 3;
constexpr std::size_t most_parts_ever = 24;
/// Where parts take long there is little to save, and a long build would overrun a time budget.
constexpr double longest_build_ms = 1500;
constexpr double most_spare_builds = 8;
/// A source whose merged programs all fail is tried again after so many builds.
constexpr double builds_between_tries = 24;

/// What is wrong with a configuration shows when its own turn comes.
std::vector<ProgramText> programs_of(Workload& workload, const Config& config) {
  try {
    return workload.programs(config);
  } catch (const std::exception&) {
    return {};
  }
}

/// References, and all else that is built later, must be built alone.
struct FinderRemoval {
  Session& session;
  ~FinderRemoval() { session.find_kernels_with({}); }
};

}  // namespace

const BatchBuilder::Merged* BatchBuilder::holder_of(const ProgramText& program) const {
  if (session_.has_program(program.source, program.options)) return nullptr;
  const auto found = std::ranges::find_if(
      merged_, [&](const Merged& merged) { return std::ranges::count(merged.parts, program) > 0; });
  return found == merged_.end() ? nullptr : &*found;
}

std::vector<ProgramText> BatchBuilder::unbuilt(Workload& workload,
                                               std::span<const Config> batch) const {
  std::vector<ProgramText> needed;
  std::size_t configs = 0;
  for (const Config& config : batch) {
    const std::vector<ProgramText> programs = programs_of(workload, config);
    if (!programs.empty()) ++configs;
    for (const ProgramText& program : programs) {
      if (!session_.has_program(program.source, program.options) && holder_of(program) == nullptr &&
          std::ranges::count(needed, program) == 0) {
        needed.push_back(program);
      }
    }
    if (needed.empty() || needed.size() >= most_parts_) break;
  }
  // Where configurations share their programs, most of those would be built again for the finals.
  if (2 * needed.size() <= configs) needed.clear();
  return needed;
}

void BatchBuilder::build_ahead(Workload& workload, std::span<const Config> batch) {
  if (spare_builds_ < 1) spare_builds_ += 1 / builds_between_tries;
  if (spare_builds_ < 1 || batch.size() < fewest_parts || most_parts_ < fewest_parts) return;
  std::erase_if(merged_, [&](const Merged& merged) {
    return !session_.has_program(merged.whole.source, merged.whole.options);
  });
  Merged merged;
  for (ProgramText& program : unbuilt(workload, batch)) {
    const std::optional<ProgramPart> part = ProgramPart::of(program.source, program.options);
    if (merged.parts.empty()) {
      if (!part) return;
      merged.whole.options = part->options();
    }
    if (!part || part->options() != merged.whole.options) continue;
    merged.whole.source += part->text(merged.parts.size());
    merged.parts.push_back(std::move(program));
  }
  if (merged.parts.size() < fewest_parts) return;
  link_.set_in_batch(true);
  link_.enter(Stage::build);
  build_merged(std::move(merged));
  link_.set_in_batch(false);
}

void BatchBuilder::build_merged(Merged merged) {
  const std::size_t parts = merged.parts.size();
  const Stopwatch stopwatch;
  const std::clock_t cpu_before = std::clock();
  try {
    session_.program(merged.whole.source, merged.whole.options);
  } catch (const Failure&) {
    spare_builds_ -= 1;
    most_parts_ = std::max(fewest_parts, parts / 2);
    return;
  }
  const double build_ms = stopwatch.elapsed_ms();
  correction_ms_ -= build_ms;
  merged.part_ms = build_ms / static_cast<double>(parts);
  // The time that has passed also holds the pauses for other workers' timings.
  const double cpu_ms = 1000.0 * static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
  const double affordable = static_cast<double>(parts) * longest_build_ms / std::max(cpu_ms, 1.0);
  most_parts_ = std::min({static_cast<std::size_t>(affordable), 2 * most_parts_, most_parts_ever});
  spare_builds_ = std::min(spare_builds_ + static_cast<double>(parts) / 2, most_spare_builds);
  merged_.push_back(std::move(merged));
}

void BatchBuilder::build(Workload& workload, const Config& config) {
  for (const ProgramText& program : programs_of(workload, config)) {
    const Merged* merged = holder_of(program);
    if (merged == nullptr) continue;
    correction_ms_ += merged->part_ms;
    // It stays set for the rest of the request, whatever else that builds.
    link_.set_in_batch(true);
  }
  link_.enter(Stage::build);
  session_.find_kernels_with([&](const std::string& source, const std::string& options,
                                 const std::string& name) {
    const ProgramText program{source, options};
    const Merged* merged = holder_of(program);
    if (merged == nullptr) return cl::Kernel();
    const auto number =
        static_cast<std::size_t>(std::ranges::find(merged->parts, program) - merged->parts.begin());
    return session_.kernel(merged->whole.source, merged->whole.options, name_in_part(name, number));
  });
  const FinderRemoval removal{session_};
  workload.build(config);
}

}  // namespace ocltune
