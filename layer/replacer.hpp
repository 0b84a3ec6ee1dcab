#pragma once

#include <string>

#include "ocltune/layer/mode.hpp"

namespace ocltune::layer {

/// Enqueues the winners in a file of bests in place of the launches that they were verified for.
/// With `is_verbose`, it says on standard error what it does. There is one for the process, which
/// is never destroyed.
Mode& start_replacer(const std::string& bests_file, bool is_verbose);

}  // namespace ocltune::layer
