#pragma once

#include <string>

#include "ocltune/runtime/plan.hpp"

namespace ocltune::mi {

/// Every variant; VARIANT chooses among them.
const std::string& kernel_source();

/// The parameters, the constraints and the default. The sizes, `sequences` and `columns`, reach no
/// kernel as macros, so one compiled program serves every alignment.
Plan make_plan(std::size_t sequences = 42, std::size_t columns = 1010);

/// Shapes that fill no tile, at which every configuration that is valid at `sequences` is too.
std::vector<Scope> check_sizes(std::size_t sequences);

}  // namespace ocltune::mi
