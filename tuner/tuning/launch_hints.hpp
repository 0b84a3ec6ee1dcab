#pragma once

#include "ocltune/search/strategy.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// What a strategy can know before any trial: the device, each point's launch, and which launches
/// other kernels preferred, the store's included. `problem` must outlive the result.
SearchSettings launch_hints(const Problem& problem, const Space& space, const Study& study,
                            Store& store);

/// Stores what the trials say of launches in general, for the searches of other kernels.
void keep_preference(const Space& space, const SearchSettings& hints, const Study& study,
                     const std::vector<Trial>& trials, Store& store);

}  // namespace ocltune
