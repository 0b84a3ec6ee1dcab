#pragma once

#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Bayesian optimisation of several objectives, or of one under requirements. Each objective has a
/// model, and a point is worth the hypervolume that it may add to the front, times the chance that
/// it meets the requirements.
std::unique_ptr<Strategy> make_front_strategy(const Space& space, const SearchSettings& settings);

}  // namespace ocltune
