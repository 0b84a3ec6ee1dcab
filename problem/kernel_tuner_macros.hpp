#pragma once

#include <string>

#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// Adds the defines that a kernel written for Kernel Tuner counts on, and that the plan lacks:
/// kernel_tuner, block_size_* and grid_size_*. It also finds the plan's `unroll_factors`.
/// `code` has no comments.
void add_kernel_tuner_macros(Plan& plan, const std::string& code);

}  // namespace ocltune
