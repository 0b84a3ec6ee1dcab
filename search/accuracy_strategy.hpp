#pragma once

#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Picks the points that teach a cost model most about the whole space, fast or slow.
std::unique_ptr<Strategy> make_accuracy_strategy(const Space& space,
                                                 const SearchSettings& settings);

}  // namespace ocltune
