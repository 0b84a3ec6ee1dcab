#pragma once

#include "ocltune/models/trees.hpp"

namespace ocltune {

/// Trees from XGBoost whose sum predicts the targets. The last `held_out` rows are not learnt from:
/// they decide when to stop.
std::vector<Tree> boost_trees(const FeatureMatrix& rows, const std::vector<double>& targets,
                              std::size_t held_out, std::uint64_t seed);

}  // namespace ocltune
