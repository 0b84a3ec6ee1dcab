#pragma once

#include "ocltune/search/strategy.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// The trials of this problem on other devices, at other sizes or from other versions of its
/// source, the most similar first.
std::vector<Prior> stored_priors(const Problem& problem, const Space& space, const Study& study,
                                 Store& store);

/// Each of a plan's `try_first` as a whole configuration, if that lies in the space.
std::vector<Config> laid_over_default(const std::vector<Config>& changes, const Space& space,
                                      const Config& default_config);

}  // namespace ocltune
