#pragma once

#include "ocltune/models/gaussian_process.hpp"

namespace ocltune {

/// For each column of `candidates`, which has the training rows: how fast the log likelihood would
/// rise if the column became a feature, and its weight grew from zero. All together cost as much
/// as a few steps of a fit.
std::vector<double> feature_gains(const TrainingSet& data, const Hyperparameters& hyperparameters,
                                  const FeatureMatrix& candidates);

}  // namespace ocltune
