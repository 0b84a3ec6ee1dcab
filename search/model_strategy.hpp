#pragma once

#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Active learning: picks the untested points that a model of the trials so far finds promising.
std::unique_ptr<Strategy> make_model_strategy(const Space& space, const SearchSettings& settings);

}  // namespace ocltune
