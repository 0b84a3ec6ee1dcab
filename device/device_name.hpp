#pragma once

#include <string>

#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// Whether `selector` is the device's type ("cpu" or "gpu"), or part of its name or its platform's.
bool is_named_by(const DeviceInfo& device, const std::string& selector);

}  // namespace ocltune
