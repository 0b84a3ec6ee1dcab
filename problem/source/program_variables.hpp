#pragma once

#include <string>

namespace ocltune {

/// Whether the source, in any branch of the preprocessor, declares a variable that keeps its value
/// from one launch to the next: one at program scope, or a static one in a function.
bool has_program_variables(const std::string& source);

}  // namespace ocltune
