#pragma once

#include <string>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// Replaces each {NAME} with its value, and {{NAME}} with {NAME}. An unknown NAME throws Error,
/// unless it looks like part of a script: in lower case, in an argument with spaces. `is_strict`
/// drops that exception.
std::vector<std::string> fill_holes(const std::vector<std::string>& command, const Scope& values,
                                    bool is_strict = false);

}  // namespace ocltune
