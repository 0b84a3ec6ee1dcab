#pragma once

#include <string>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// One problem, with its exact inputs and sizes, on one device and driver. Its trials stand for
/// one another's repeats; those of any other study are at most priors.
struct Study {
  std::string key;
  std::string name;
  /// Equal for studies that differ only in sizes, input data or device.
  std::string version;
  Scope sizes;
  DeviceInfo device;
  /// Stands for the check sizes, which are no part of the key: a trial is `verified` for one set.
  /// Never 0.
  std::int64_t checks = 1;
};

Study study_of(const Problem& problem, const DeviceInfo& device);

}  // namespace ocltune
