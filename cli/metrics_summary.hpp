#pragma once

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

/// The summary's lines on a winning kernel's metrics, and on the caches that it was timed with.
void print_kernel_metrics(const Problem& problem, const TuneResult& result);

}  // namespace ocltune::cli
