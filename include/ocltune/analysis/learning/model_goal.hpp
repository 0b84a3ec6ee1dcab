#pragma once

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

struct ModelGoalResult {
  TuneResult tuning;
  /// The cross-validated mean relative error of a model of these trials; unset with too few.
  std::optional<double> error;
};

/// Tunes for a model that is accurate everywhere. No candidate is cut short, and the `model`
/// strategy gives way to one that seeks accuracy. It stops once the error is down to the target.
ModelGoalResult tune_for_model(const Problem& problem, TuneSettings settings,
                               std::optional<double> target_error);

}  // namespace ocltune
