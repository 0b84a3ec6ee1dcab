#pragma once

#include "ocltune/base/json_output.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune::cli {

/// Sets `launches`, `scratch` and `needs_enqueue`, as the run-time library's plan has them.
void add_launches(JsonOutput& json, const Plan& plan, const Scope& scope);

}  // namespace ocltune::cli
