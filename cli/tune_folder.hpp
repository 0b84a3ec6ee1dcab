#pragma once

#include "ocltune/cli/problem_options.hpp"
#include "ocltune/cli/worker_options.hpp"

namespace ocltune::cli {

/// `tune FOLDER`: tunes every problem within one budget, prints the table, and returns the exit
/// status.
int tune_folder(const ProblemOptions& options, const SearchOptions& search,
                const LaunchOptions& launch);

}  // namespace ocltune::cli
