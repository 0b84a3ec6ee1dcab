#include "ocltune/store/deploy/known_bests.hpp"

#include <algorithm>
#include <map>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/deploy/shipped_results.hpp"

namespace ocltune {
namespace {

bool has_same_objective(const BestEntry& left, const BestEntry& right) {
  const auto without_spaces = [](std::string text) {
    std::erase(text, ' ');
    return text;
  };
  return without_spaces(left.objective) == without_spaces(right.objective);
}

std::string part_in_words(const std::string& part) {
  static const std::map<std::string, std::string> words = {
      {"checks", "the buffers, fills, setup, reference or tolerances have"},
      {"default", "the default, which is the reference, has"},
      {"data", "a data file has"},
      {"depends", "a script or a file under 'depends' has"},
      {"programs", "a program or script has"},
      {"headers", "a header has"},
      {folder_part, "the command's folder has"}};
  const auto found = words.find(part);
  return found == words.end() ? "the problem has" : found->second;
}

/// Ends in the verb that "changed" follows. Empty if nothing has.
std::string what_changed(const BestEntry& entry, const BestEntry& current) {
  if (entry.source_hash != current.source_hash) return "the source has";
  if (launch_hash(entry.plan) != launch_hash(current.plan)) {
    return "the options, defines, launches or scratch counts have";
  }
  if (is_version_1(entry)) return "";
  const std::string part = differing_part(entry.identity, current.identity);
  if (!part.empty()) return part_in_words(part);
  if (entry.identity.program_hash != current.identity.program_hash) {
    return "the program that holds the reference has";
  }
  // Arrays must differ where the sizes do.
  const bool has_other_input = entry.plan.sizes == current.plan.sizes &&
                               entry.identity.input_hash != current.identity.input_hash;
  return has_other_input ? "the input or expected data have" : "";
}

Choice choose(const Problem& problem, const BestEntry& current, std::vector<BestEntry> entries,
              std::vector<KnownFailure> failures) {
  std::erase_if(entries,
                [&](const BestEntry& entry) { return entry.plan.name != problem.plan.name; });
  std::string reason;
  std::vector<BestEntry> fitting;
  std::vector<BestEntry> of_other_objectives;
  for (BestEntry& entry : entries) {
    if (const auto stale = why_stale(entry, current)) {
      if (reason.empty()) reason = *stale;
    } else {
      (has_same_objective(entry, current) ? fitting : of_other_objectives)
          .push_back(std::move(entry));
    }
  }
  if (!of_other_objectives.empty()) {
    const std::string& objective = of_other_objectives.front().objective;
    reason = "it was tuned for another objective, " + (objective.empty() ? "time_ms" : objective);
  }
  std::ranges::move(listed_failures(of_other_objectives), std::back_inserter(failures));
  Choice choice = at_place(
      problem.origin, [&] { return look_up(problem.plan, current.device, fitting, failures); });
  if (fitting.empty() && !reason.empty()) choice.reason = reason;
  return choice;
}

/// Version 1 keyed its trials by the reference, tolerances and data, though not its bests.
void identify_version_1(std::vector<BestEntry>& entries, Problem problem, Store& store) {
  if (problem.file.empty() || std::ranges::none_of(entries, is_version_1)) return;
  const std::vector<Study> studies = store.version_1_studies(problem.plan.name);
  const BestEntry current = blank_entry(problem, {});
  for (BestEntry& entry : entries) {
    if (!is_version_1(entry) || why_stale(entry, current)) continue;
    problem.plan.sizes = entry.plan.sizes;
    const Study own = study_of(problem, entry.device);
    const auto origin = std::ranges::find_if(studies, [&](const Study& study) {
      return study.version == own.version_1.version && study.sizes == own.sizes &&
             study.device.identity() == own.device.identity() &&
             study.device.driver == own.device.driver;
    });
    if (origin == studies.end()) continue;
    entry.identity = current.identity;
    if (is_same_study(*origin, own)) {
      entry.plan = problem.plan;
      entry.problem_files = current.problem_files;
    } else {
      entry.identity.parts["checks"] = origin->key;
    }
  }
}

}  // namespace

std::optional<std::string> why_stale(const BestEntry& entry, const BestEntry& current) {
  if (entry.plan.name != current.plan.name) return "it was tuned under another name";
  const std::string change = what_changed(entry, current);
  if (change.empty()) return std::nullopt;
  return change + " changed since it was tuned";
}

std::vector<BestEntry> stored_bests(const Problem& problem, Store& store) {
  std::vector<BestEntry> entries = store.bests(problem.plan.name);
  identify_version_1(entries, problem, store);
  sort_latest_first(entries);
  return entries;
}

void adopt_version_1_bests(const Problem& problem, Store& store) {
  if (store.version_1_studies(problem.plan.name).empty()) return;
  store.transaction([&] {
    const std::vector<BestEntry> before = store.bests(problem.plan.name);
    std::vector<BestEntry> after = before;
    identify_version_1(after, problem, store);
    for (std::size_t index = 0; index < before.size(); ++index) {
      if (!is_version_1(before[index]) || after[index].problem_files.empty()) continue;
      store.remove_best(before[index]);
      if (!store.best_in_place_of(after[index])) store.put_best(after[index]);
      store.add_failures(key_of(after[index]), implied_failures(before[index]));
      store.add_failures(key_of(after[index]), store.failures(key_of(before[index])));
    }
  });
}

std::vector<BestEntry> known_bests(const Problem& problem, Store& store) {
  std::vector<BestEntry> entries = stored_bests(problem, store);
  for (const std::string_view text : shipped_results()) {
    if (text.find('"' + problem.plan.name + '"') == std::string_view::npos) continue;
    // The user's own problem may have a built-in's name, but then not its source.
    std::ranges::move(current_bests(problem, bests_in_text(text)), std::back_inserter(entries));
  }
  return entries;
}

std::vector<BestEntry> current_bests(const Problem& problem, std::vector<BestEntry> entries) {
  const BestEntry current = blank_entry(problem, {});
  std::erase_if(entries, [&](const BestEntry& entry) {
    return !has_same_objective(entry, current) || why_stale(entry, current);
  });
  return entries;
}

Choice find_best(const Problem& problem, const DeviceInfo& device, std::vector<BestEntry> entries) {
  return choose(problem, blank_entry(problem, device), std::move(entries), {});
}

Choice find_best(const Problem& problem, const DeviceInfo& device, Store& store) {
  const BestEntry current = blank_entry(problem, device);
  // An exact match needs no other entry, and a problem may have thousands.
  if (const auto stored = store.best_in_place_of(current); stored && !why_stale(*stored, current)) {
    try {
      Choice choice = look_up(problem.plan, device, std::span(&*stored, 1));
      if (choice.match == Match::exact) return choice;
    } catch (const Error&) {
      // Neither it nor the default suits; another entry may.
    }
  }
  return choose(problem, current, known_bests(problem, store), store.failures(key_of(current)));
}

std::vector<BestEntry> bests_in_text(std::string_view text) {
  std::vector<BestEntry> entries;
  for (ProblemBests& problem : parse_bests_file(text)) {
    std::ranges::move(problem, std::back_inserter(entries));
  }
  return entries;
}

std::vector<BestEntry> read_bests_file(const std::filesystem::path& file) {
  const std::string text = read_text(file, max_bests_file_bytes);
  return at_place(file.string(), [&] { return bests_in_text(text); });
}

}  // namespace ocltune
