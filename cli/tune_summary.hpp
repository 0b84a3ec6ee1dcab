#pragma once

#include "ocltune/cli/json_output.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

JsonOutput trial_json(const Trial& trial);
JsonOutput launches_json(const std::vector<LaunchTime>& launches);
JsonOutput speedup_json(const Speedup& speedup);

JsonOutput tune_json(const Problem& problem, const TuneResult& result);
void print_tune_summary(const Problem& problem, const TuneResult& result);

/// On standard error: why a run ended early, or gave no result.
void explain_end(const TuneResult& result);

}  // namespace ocltune::cli
