#pragma once

#include <string>

#include "ocltune/layer/mode.hpp"

namespace ocltune::layer {

/// Times every launch, and copies the data of some, into the folder that `capture` has prepared.
/// There is one for the process, which is never destroyed.
Mode& start_recorder(const std::string& folder);

}  // namespace ocltune::layer
