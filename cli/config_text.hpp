#pragma once

#include <string>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune::cli {

/// Whether it runs a generated variant, and not the original kernel.
bool is_variant(const Plan& plan, const Config& config);

/// The configuration without the parameters that change nothing: those whose `when` is false and,
/// for a variant, the original's own and those that offer no choice.
Config applying_parameters(const Plan& plan, const DeviceInfo& device, const Config& config);

inline std::string config_text(const Plan& plan, const DeviceInfo& device, const Config& config) {
  return to_text(applying_parameters(plan, device, config));
}

}  // namespace ocltune::cli
