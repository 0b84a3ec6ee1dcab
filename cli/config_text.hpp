#pragma once

#include <string>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune::cli {

/// The configuration without the parameters whose `when` is false, as those change nothing.
std::string config_text(const Plan& plan, const DeviceInfo& device, const Config& config);

}  // namespace ocltune::cli
