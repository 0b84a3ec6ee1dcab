#pragma once

#include <string>

#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// Fills in what the plan's `captured` needs to know of the problem as it now is, which the user
/// may have edited. The plan must have been linked to its source.
void link_captured_launch(Plan& plan, const std::string& source);

}  // namespace ocltune
