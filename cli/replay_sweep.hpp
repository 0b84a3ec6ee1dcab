#pragma once

#include <vector>

#include "ocltune/base/json_output.hpp"
#include "ocltune/tuner/replay/sweep_replay.hpp"

// What `replay --sizes` prints.
namespace ocltune::cli {

JsonOutput sweep_replay_json(const std::vector<SweepReplayRun>& runs);
/// The scores, and the last repeat's rule.
void print_sweep_replay(const std::vector<SweepReplayRun>& runs);

}  // namespace ocltune::cli
