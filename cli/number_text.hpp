#pragma once

#include <string>

#include "ocltune/base/number_text.hpp"

namespace ocltune::cli {

/// A wait: "8 s", "3 min".
std::string duration_text(double duration_ms);

}  // namespace ocltune::cli
