#include "ocltune/store/deploy/known_bests.hpp"

#include <algorithm>
#include <map>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/deploy/shipped_results.hpp"

namespace ocltune {
namespace {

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
std::string what_changed(const BestEntry& entry, const BestEntry& current,
                         const std::string& current_launches) {
  if (entry.source_hash != current.source_hash) return "the source has";
  if (launch_hash(entry.plan) != current_launches) {
    return "the options, defines, launches or scratch counts have";
  }
  if (is_version_1(entry)) return "";
  // A limit on the error belongs to the goal.
  ProblemIdentity identity = entry.identity;
  identity.parts.erase(error_limit_part);
  if (const auto limit = current.identity.parts.find(error_limit_part);
      limit != current.identity.parts.end()) {
    identity.parts.insert(*limit);
  }
  const std::string part = differing_part(identity, current.identity);
  if (!part.empty()) return part_in_words(part);
  if (entry.identity.program_hash != current.identity.program_hash) {
    return "the program that holds the reference has";
  }
  // Arrays must differ where the sizes do.
  const bool has_other_input = entry.plan.sizes == current.plan.sizes &&
                               entry.identity.input_hash != current.identity.input_hash;
  return has_other_input ? "the input or expected data have" : "";
}

/// Where a goal has no tuning of its own, a front may still hold what it asks for.
std::optional<Pick> pick_for(const Problem& problem, const BestEntry& current,
                             const std::string& text, const std::vector<BestEntry>& entries) {
  std::vector<const BestEntry*> all;
  std::vector<const BestEntry*> own;
  for (const BestEntry& entry : entries) {
    all.push_back(&entry);
    if (is_same_goal(entry.objective, current.objective)) own.push_back(&entry);
  }
  if (!text.empty()) return require_pick(text, current.objective.empty() ? all : own);
  if (!own.empty())
    return is_trade_off(*own.front()) ? find_pick(current.objective, own) : std::nullopt;
  if (current.objective.empty()) return std::nullopt;
  if (problem.further_objectives.empty()) return find_pick(current.objective, all);
  if (problem.requirements.empty()) return std::nullopt;
  Problem unlimited = problem;
  unlimited.requirements.clear();
  return find_pick(current.requirement + " from " + goal_text(unlimited), all);
}

Choice choose(const Problem& problem, const BestEntry& current, std::vector<BestEntry> entries,
              std::vector<KnownFailure> failures, const std::string& pick_text) {
  std::string reason;
  const std::string launches = launch_hash(current.plan);
  std::erase_if(entries, [&](const BestEntry& entry) {
    if (entry.plan.name != problem.plan.name) return true;
    if (what_changed(entry, current, launches).empty()) return false;
    if (reason.empty()) reason = why_stale(entry, current).value();
    return true;
  });
  if (entries.empty() && !reason.empty() && !pick_text.empty())
    throw Error(problem.origin + ": " + reason);
  const std::optional<Pick> pick = pick_for(problem, current, pick_text, entries);
  std::vector<BestEntry> fitting;
  std::vector<BestEntry> others;
  for (BestEntry& entry : entries) {
    (is_same_goal(entry.objective, pick ? pick->goal : current.objective) ? fitting : others)
        .push_back(std::move(entry));
  }
  if (!others.empty()) {
    const std::string& objective = others.front().objective;
    reason = "it was tuned for another objective, " + (objective.empty() ? "time_ms" : objective);
    if (is_trade_off(others.front())) reason += "; --pick takes from that";
  }
  // What is wrong under one limit on the error may be right under another.
  const BestEntry& judged = fitting.empty() ? current : fitting.front();
  if (!may_be_same_problem(judged, current)) failures.clear();
  std::erase_if(others,
                [&](const BestEntry& other) { return !may_be_same_problem(other, judged); });
  std::ranges::move(listed_failures(others), std::back_inserter(failures));
  Choice choice = at_place(problem.origin, [&] {
    return pick ? look_up_pick(problem.plan, current.device, fitting, *pick, failures)
                : look_up(problem.plan, current.device, fitting, failures);
  });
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
  const std::string change = what_changed(entry, current, launch_hash(current.plan));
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
    return !is_same_goal(entry.objective, current.objective) || why_stale(entry, current);
  });
  return entries;
}

std::vector<BestEntry> bests_and_trade_offs(const Problem& problem,
                                            std::vector<BestEntry> entries) {
  const BestEntry current = blank_entry(problem, {});
  std::erase_if(entries, [&](const BestEntry& entry) {
    return !(is_trade_off(entry) || is_same_goal(entry.objective, current.objective)) ||
           why_stale(entry, current);
  });
  return entries;
}

Choice find_best(const Problem& problem, const DeviceInfo& device, std::vector<BestEntry> entries,
                 const std::string& pick) {
  return choose(problem, blank_entry(problem, device), std::move(entries), {}, pick);
}

Choice find_best(const Problem& problem, const DeviceInfo& device, Store& store,
                 const std::string& pick) {
  const BestEntry current = blank_entry(problem, device);
  // An exact match needs no other entry, and a problem may have thousands.
  if (const auto stored = store.best_in_place_of(current);
      stored && pick.empty() && !is_trade_off(*stored) && !why_stale(*stored, current)) {
    try {
      Choice choice = look_up(problem.plan, device, std::span(&*stored, 1));
      if (choice.match == Match::exact) return choice;
    } catch (const Error&) {
      // Neither it nor the default suits; another entry may.
    }
  }
  return choose(problem, current, known_bests(problem, store), store.failures(key_of(current)),
                pick);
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
