#pragma once

#include <string>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// Joins the items of a list of options. A folder or a macro's value that holds a space is quoted,
/// so that it stays one option.
std::string joined_options(const std::vector<std::string>& items);

/// Replaces each {NAME} that `scope` has by its value, and {{NAME}} by {NAME}.
std::string filled_options(const std::string& options, const Scope& scope);

}  // namespace ocltune
