#pragma once

#include <string>
#include <vector>

#include "ocltune/base/json_output.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

// Results as the commands print them with --json.
namespace ocltune {

/// What the winner is built with, at the sizes that it was tuned at.
std::string winner_options(const BestEntry& best);
/// Null for an entry of one objective.
JsonOutput front_json(const BestEntry& entry);

/// The objective's value for `result.best`, which must be set.
double best_score(const Problem& problem, const TuneResult& result);

JsonOutput entry_json(const BestEntry& entry);
JsonOutput rule_json(const std::vector<RuleCase>& rule);
JsonOutput trial_json(const Trial& trial);
JsonOutput launches_json(const std::vector<LaunchTime>& launches);
JsonOutput speedup_json(const Speedup& speedup);
/// Of one kind of device, so without `other_kinds`.
JsonOutput tune_json(const Problem& problem, const TuneResult& result);

}  // namespace ocltune
