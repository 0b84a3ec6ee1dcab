#include "ocltune/store/deploy/merge.hpp"

#include <algorithm>
#include <set>

#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/runtime/problem_match.hpp"

namespace ocltune {
namespace {

using Outcome = ImportedBest::Outcome;

std::string slot_of(const BestEntry& entry) {
  return json_text({code_id(entry), to_text(entry.plan.sizes), entry.objective,
                    entry.device.identity(), entry.device.driver});
}

/// By the values and constraints that `later` was tuned under.
bool is_allowed_by(const BestEntry& later, const Config& config) {
  const Space space(later.plan.space, constants_of(later.plan.sizes, later.device));
  const std::optional<Point> point = space.point(config);
  return config == later.default_config || (point && space.contains(*point));
}

/// Times from two days or machines compare badly, so a tuning that measured both decides first.
/// So does a later sweep, whose rule would otherwise arrive with holes.
bool supersedes(const BestEntry& entry, const BestEntry& other) {
  return entry.measured_at > other.measured_at &&
         (entry.serves || entry.config == other.config ||
          entry.rivals.contains(to_text(other.config)) || !is_allowed_by(entry, other.config));
}

bool is_better(const BestEntry& entry, const BestEntry& stored) {
  // Only the entries of version 2 say what they were verified for.
  if (is_version_1(entry) != is_version_1(stored)) return is_version_1(stored);
  if (entry.outputs_checked != stored.outputs_checked) return entry.outputs_checked;
  if (entry.identity.input_hash != stored.identity.input_hash ||
      entry.identity.program_hash != stored.identity.program_hash) {
    return entry.measured_at > stored.measured_at;
  }
  if (supersedes(stored, entry)) return false;
  if (supersedes(entry, stored)) return true;
  if (!entry.front.members.empty()) return entry.measured_at > stored.measured_at;
  if (entry.objective.empty()) return entry.time_ms < stored.time_ms;
  // The time says nothing of another objective; the lead over one default does.
  return entry.speedup && stored.speedup && entry.default_config == stored.default_config &&
         entry.speedup->value > stored.speedup->value;
}

bool is_same_result(const BestEntry& left, const BestEntry& right) {
  return left.config == right.config && left.time_ms == right.time_ms &&
         left.measured_at == right.measured_at;
}

}  // namespace

MergedBests::MergedBests(const std::vector<BestEntry>& entries) {
  add_failures(entries);
  for (const BestEntry& entry : entries) entries_[slot_of(entry)].push_back(entry);
}

void MergedBests::add_failures(const std::vector<BestEntry>& sources) {
  std::set<const void*> seen;
  for (const BestEntry& entry : sources) {
    if (entry.failures && !entry.failures->empty() && seen.insert(entry.failures.get()).second) {
      failure_sources_[code_id(entry)].push_back(entry);
    }
    // These must outlast an entry that is displaced.
    if (std::vector<KnownFailure> implied = implied_failures(entry); !implied.empty()) {
      failure_sources_[code_id(entry)].emplace_back(entry).failures =
          std::make_shared<const std::vector<KnownFailure>>(std::move(implied));
    }
  }
}

std::vector<BestEntry> MergedBests::failure_sources(const BestEntry& entry) const {
  std::vector<BestEntry> sources;
  const auto found = failure_sources_.find(code_id(entry));
  if (found == failure_sources_.end()) return sources;
  std::ranges::copy_if(found->second, std::back_inserter(sources),
                       [&](const BestEntry& source) { return may_be_same_problem(entry, source); });
  return sources;
}

std::optional<std::string> MergedBests::failure_of(const BestEntry& entry) const {
  const std::vector<KnownFailure> failures = listed_failures(failure_sources(entry));
  return Evidence(entry.plan.sizes, entry.device, std::span(&entry, 1), failures)
      .failure_here(entry.config);
}

ImportedBest MergedBests::add(const BestEntry& entry, bool overwrite) {
  std::vector<BestEntry>& slot = entries_[slot_of(entry)];
  const auto stored = std::ranges::find_if(
      slot, [&](const BestEntry& other) { return may_be_same_problem(entry, other); });
  if (stored == slot.end()) {
    slot.push_back(entry);
    return {Outcome::added, entry};
  }
  ImportedBest result{Outcome::declined, entry, *stored};
  if (is_same_result(entry, *stored)) {
    result.outcome = Outcome::unchanged;
  } else if (const std::optional<std::string> failure = failure_of(entry)) {
    result.failure = *failure;
  } else if (overwrite || failure_of(*stored) || is_better(entry, *stored)) {
    result.outcome = Outcome::replaced;
  }
  const bool says_more = is_version_1(*stored) || (overwrite && !is_version_1(entry));
  if (result.outcome == Outcome::replaced || (result.outcome == Outcome::unchanged && says_more)) {
    *stored = entry;
  }
  if (!is_version_1(*stored)) {
    for (const BestEntry* source : {&result.entry, &*result.stored}) {
      stored->problem_files.insert(source->problem_files.begin(), source->problem_files.end());
    }
  }
  return result;
}

std::vector<BestEntry> MergedBests::entries() const {
  std::vector<BestEntry> all;
  std::map<std::string, std::shared_ptr<const std::vector<KnownFailure>>> lists;
  for (const auto& slot : entries_) {
    for (const BestEntry& entry : slot.second) {
      auto& list = lists[problem_id(entry)];
      if (!list) {
        list = std::make_shared<const std::vector<KnownFailure>>(
            listed_failures(failure_sources(entry)));
      }
      all.emplace_back(entry).failures = list;
    }
  }
  return all;
}

}  // namespace ocltune
