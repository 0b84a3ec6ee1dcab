#pragma once

#include <string>

#include "ocltune/layer/mode.hpp"

namespace ocltune::layer {

/// Enqueues the winners in a file of bests in place of the launches that they were verified for.
/// Unless `binaries_folder` is empty, it notes there the source of each binary that the program
/// asks for, and so knows it in later runs. With `is_verbose`, it says on standard error what it
/// does. There is one for the process, which is never destroyed.
Mode& start_replacer(const std::string& bests_file, const std::string& binaries_folder,
                     bool is_verbose);

}  // namespace ocltune::layer
