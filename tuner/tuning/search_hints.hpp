#pragma once

#include "ocltune/search/strategy.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// What the store and the launches can tell a strategy: trials of this problem on other devices,
/// at other sizes or from other versions of its source, and the launch_hints().
/// `problem` must outlive the result.
SearchSettings search_hints(const Problem& problem, const Space& space, const Study& study,
                            Store& store);

/// Each of a plan's `try_first` as a whole configuration, if that lies in the space.
std::vector<Config> laid_over_default(const std::vector<Config>& changes, const Space& space,
                                      const Config& default_config);

}  // namespace ocltune
