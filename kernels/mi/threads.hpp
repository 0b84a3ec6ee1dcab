#pragma once

#include <cstddef>
#include <functional>

namespace ocltune::mi {

/// Calls `job` with each index below `count`, on as many cores as `steps` simple steps are worth.
void in_parallel(std::size_t count, std::size_t steps, const std::function<void(std::size_t)>& job);

}  // namespace ocltune::mi
