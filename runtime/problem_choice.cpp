#include "ocltune/runtime/problem_choice.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tuple>

#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/runtime/status_error.hpp"

namespace ocltune {
namespace {

using Candidates = std::vector<const ProblemBests*>;

bool share_a_file(const BestEntry& left, const BestEntry& right) {
  return std::ranges::any_of(left.problem_files, [&](const std::string& file) {
    return right.problem_files.contains(file);
  });
}

/// `candidates` come with the preferred one first, and so does the result.
std::vector<const BestEntry*> distinct_problems(const Candidates& candidates) {
  std::vector<const BestEntry*> distinct;
  for (const ProblemBests* entries : candidates) {
    const BestEntry& entry = entries->front();
    const auto stands_for_it = [&](const BestEntry* kept) {
      return share_a_file(*kept, entry) ||
             (code_id(*kept) == code_id(entry) && may_be_same_problem(*kept, entry));
    };
    if (std::ranges::none_of(distinct, stands_for_it)) distinct.push_back(&entry);
  }
  return distinct;
}

/// The application's compiler finds a header from the current folder, as this does.
std::string edited_header(const BestEntry& entry) {
  for (const auto& [path, hash] : entry.identity.headers) {
    const std::ifstream file(path);
    if (file && source_hash((std::ostringstream() << file.rdbuf()).str()) != hash) return path;
  }
  return "";
}

std::string why_untuned(const BestEntry& entry, const std::string& hash) {
  if (entry.source_hash != hash) {
    return "it was tuned for another source; for one with includes, pass what "
           "'ocltune best PROBLEM --format source' prints";
  }
  if (entry.stale) return "its problem file has been edited since it was tuned";
  const std::string header = edited_header(entry);
  return header.empty() ? "" : "the header " + header + " has changed since it was tuned";
}

std::optional<Pick> pick_among(const Candidates& candidates, std::string_view text) {
  std::vector<const BestEntry*> latest;
  for (const ProblemBests* entries : candidates) {
    const BestEntry& entry = entries->front();
    if (text.empty() && !entry.pick.empty() && !entry.stale) return find_pick(entry.pick, {&entry});
    latest.push_back(&entry);
  }
  if (text.empty()) return std::nullopt;
  try {
    return require_pick(text, latest);
  } catch (const Error& error) {
    throw StatusError(OCLTUNE_BAD_ARGUMENT, latest.front()->plan.name + ": " + error.what());
  }
}

}  // namespace

ChosenProblem choose_problem(std::span<const ProblemBests> problems, std::string_view name,
                             const std::string& source_hash, std::string_view pick) {
  Candidates candidates;
  for (const ProblemBests& entries : problems) {
    if (answers_to(entries.front(), name)) candidates.push_back(&entries);
  }
  if (candidates.empty()) return {};
  std::ranges::stable_sort(candidates, std::greater(), [&](const ProblemBests* entries) {
    const BestEntry& latest = entries->front();
    return std::tuple(latest.source_hash == source_hash, !latest.stale, !is_version_1(latest),
                      std::string_view(latest.measured_at));
  });
  const std::string& hash = candidates.front()->front().source_hash;
  std::erase_if(candidates,
                [&](const ProblemBests* entries) { return entries->front().source_hash != hash; });
  ChosenProblem chosen{.pick = pick_among(candidates, pick)};
  const auto is_wanted = [&](const BestEntry& entry) {
    return chosen.pick ? is_same_goal(entry.objective, chosen.pick->goal) : !is_trade_off(entry);
  };
  Candidates wanted = candidates;
  std::erase_if(wanted, [&](const ProblemBests* entries) { return !is_wanted(entries->front()); });
  if (const auto distinct = distinct_problems(wanted); distinct.size() > 1) {
    throw Error(ambiguity_text(name, distinct));
  }

  const BestEntry& first = (wanted.empty() ? candidates : wanted).front()->front();
  chosen.why_untuned = why_untuned(first, source_hash);
  chosen.lacks_pick = wanted.empty() && chosen.why_untuned.empty();
  if (chosen.lacks_pick) {
    chosen.why_untuned = "it was tuned only for " + first.objective +
                         "; pick from that in the look-up, or with 'ocltune export --pick'";
  }
  const std::string code = code_id(first);
  for (const ProblemBests* entries : candidates) {
    if (entries->front().stale == first.stale && code_id(entries->front()) == code &&
        may_be_same_problem(first, entries->front())) {
      chosen.entries.insert(chosen.entries.end(), entries->begin(), entries->end());
    }
  }
  // What fails under one objective fails under all.
  const auto failures =
      std::make_shared<const std::vector<KnownFailure>>(listed_failures(chosen.entries));
  const bool has_time = std::ranges::count(chosen.entries, "", &BestEntry::objective) > 0;
  std::erase_if(chosen.entries, [&](const BestEntry& entry) {
    return chosen.pick ? !is_wanted(entry) : entry.objective != (has_time ? "" : first.objective);
  });
  for (BestEntry& entry : chosen.entries) entry.failures = failures;
  return chosen;
}

}  // namespace ocltune
