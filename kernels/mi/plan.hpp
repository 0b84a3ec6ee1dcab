#pragma once

#include <string>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::mi {

/// Every variant; VARIANT chooses among them.
const std::string& kernel_source();

/// The parameters, the constraints and the default. The sizes, `sequences` and `columns`, reach no
/// kernel as macros, so one compiled program serves every alignment.
Plan make_plan(std::size_t sequences = 42, std::size_t columns = 1010);

/// Shapes that fill no tile, at which every configuration that is valid at `sequences` is too.
std::vector<Scope> check_sizes(std::size_t sequences);

struct Choice {
  Config config;
  /// The shape that it was tuned at; unset for the default.
  std::optional<Scope> tuned_sizes;
};

/// Of the entries for this device and these kernels that are valid at the plan's shape, the one
/// tuned nearest to it; without any, the default.
Choice choose_config(const Plan& plan, const DeviceInfo& device,
                     const std::vector<BestEntry>& entries);

}  // namespace ocltune::mi
