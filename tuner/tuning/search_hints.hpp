#pragma once

#include "ocltune/search/strategy.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// What the store and the launches can tell a strategy: trials of this problem on other devices,
/// at other sizes or from other versions of its source, and each point's work-group size.
/// `problem` must outlive the result.
SearchSettings search_hints(const Problem& problem, const Space& space, const Study& study,
                            Store& store);

}  // namespace ocltune
