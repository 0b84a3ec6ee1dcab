#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/search/sweep.hpp"
#include "ocltune/store/formats/recording.hpp"
#include "ocltune/tuner/tuning/sweep.hpp"

namespace ocltune {

struct SweepReplaySettings {
  /// The columns that are sizes.
  std::vector<std::string> sizes;
  /// Over all shapes.
  std::size_t trials = 200;
  std::size_t repeats = 1;
  std::size_t batch = 0;
  std::size_t most_configs = usual_most_configs;
  /// The share of the shapes that each repeat hides from the search, chosen by its seed.
  double withheld_share = 0;
  /// The first repeat's; each further repeat adds one.
  std::uint64_t seed = 0;
};

struct ShapeChoice {
  Scope sizes;
  Config config;
  /// The shape's optimum over this configuration's time; 0 where it failed or was not recorded.
  double score = 0;
  bool was_withheld = false;
};

struct SweepReplayRun {
  /// The recording's rows, in the order asked for.
  std::vector<std::size_t> rows;
  /// Empty where every trial failed.
  std::vector<RuleCase> rule;
  /// What the rule gives for each shape in the recording.
  std::vector<ShapeChoice> choices;
};

/// Runs one search over all the shapes of a recording, once a repeat.
/// Throws Error for a size that is no column, or whose values are not numbers from 0 up.
std::vector<SweepReplayRun> replay_sweep(const Recording& recording,
                                         const SweepReplaySettings& settings);

/// The mean score of the shapes that were withheld, or of the others. Unset where there are none.
std::optional<double> mean_score(const std::vector<SweepReplayRun>& runs, bool withheld);

}  // namespace ocltune
