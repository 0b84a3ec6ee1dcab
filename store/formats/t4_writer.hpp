#pragma once

#include <string>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/store/formats/recording.hpp"

namespace ocltune {

/// T4 results, one a line, which read_recording reads back as they were, and KTT loads.
std::string recording_t4(const Recording& recording, const DeviceInfo& device);

}  // namespace ocltune
