#include "ocltune/store/deploy/known_bests.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/store/deploy/shipped_results.hpp"

namespace ocltune {
namespace {

std::vector<BestEntry> entries_in(std::string_view text) {
  std::vector<BestEntry> entries;
  for (ProblemBests& problem : parse_bests_file(text)) {
    std::ranges::move(problem, std::back_inserter(entries));
  }
  return entries;
}

std::string objective_of(const Problem& problem) {
  return problem.objective ? problem.objective->text() : "";
}

bool has_objective_of(const Problem& problem, const BestEntry& entry) {
  std::array texts = {objective_of(problem), entry.objective};
  for (std::string& text : texts) std::erase(text, ' ');
  return texts[0] == texts[1];
}

std::string what_changed(const Problem& problem, const BestEntry& entry) {
  if (entry.source_hash != source_hash(problem.source)) {
    return "the source has changed since it was tuned";
  }
  if (!has_objective_of(problem, entry)) {
    return "it was tuned for another objective, " +
           (entry.objective.empty() ? "time_ms" : entry.objective);
  }
  return "the options, defines, launches or scratch counts have changed since it was tuned";
}

}  // namespace

BestEntry blank_entry(const Problem& problem, const DeviceInfo& device) {
  const auto now = std::chrono::system_clock::now();
  const std::chrono::duration since_epoch = now.time_since_epoch();
  return {.plan = problem.plan,
          .source_hash = source_hash(problem.source),
          .objective = objective_of(problem),
          .device = device,
          .measured_at = fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(now),
                                     since_epoch / std::chrono::milliseconds(1) % 1000)};
}

std::vector<BestEntry> known_bests(const Problem& problem, Store& store) {
  std::vector<BestEntry> entries = store.bests(problem.plan.name);
  sort_latest_first(entries);
  for (const std::string_view text : shipped_results()) {
    if (text.find('"' + problem.plan.name + '"') == std::string_view::npos) continue;
    // The user's own problem may have a built-in's name, but then not its source.
    std::ranges::move(current_bests(problem, entries_in(text)), std::back_inserter(entries));
  }
  return entries;
}

std::vector<BestEntry> current_bests(const Problem& problem, std::vector<BestEntry> entries) {
  const std::string source = source_hash(problem.source);
  const std::string launches = launch_hash(problem.plan);
  std::erase_if(entries, [&](const BestEntry& entry) {
    return entry.plan.name != problem.plan.name || entry.source_hash != source ||
           !has_objective_of(problem, entry) || launch_hash(entry.plan) != launches;
  });
  return entries;
}

Choice find_best(const Problem& problem, const DeviceInfo& device, std::vector<BestEntry> entries) {
  std::erase_if(entries,
                [&](const BestEntry& entry) { return entry.plan.name != problem.plan.name; });
  const std::string change = entries.empty() ? "" : what_changed(problem, entries.front());
  const std::vector<BestEntry> current = current_bests(problem, std::move(entries));
  Choice choice = at_place(problem.origin, [&] { return look_up(problem.plan, device, current); });
  if (current.empty() && !change.empty()) choice.reason = change;
  return choice;
}

Choice find_best(const Problem& problem, const DeviceInfo& device, Store& store) {
  // An exact match needs no other entry, and a problem may have thousands.
  if (const auto stored = store.best_in_place_of(blank_entry(problem, device))) {
    try {
      Choice choice = look_up(problem.plan, device, std::span(&*stored, 1));
      if (choice.match == Match::exact) return choice;
    } catch (const Error&) {
      // Neither it nor the default suits; another entry may.
    }
  }
  return find_best(problem, device, known_bests(problem, store));
}

std::vector<BestEntry> read_bests_file(const std::filesystem::path& file) {
  const std::string text = read_text(file, max_bests_file_bytes);
  return at_place(file.string(), [&] { return entries_in(text); });
}

}  // namespace ocltune
