#pragma once

#include <CL/cl.h>

#include <string>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string platform;
  std::string driver;
  /// "gpu", "cpu", "accelerator", or "host" for a problem that needs no device.
  std::string type;
  std::string extensions;
  /// What expressions see: "device.max_work_group_size", "device.type"...
  Scope properties;

  bool is_cpu() const { return type == "cpu"; }
  /// Equal for two devices that can share trials, given one driver version.
  std::string identity() const;
  bool has_extension(std::string_view extension) const;
  /// `property` is the part after "device.".
  std::size_t limit(std::string_view property) const;
};

DeviceInfo describe_device(cl_device_id device);

/// The names of `DeviceInfo::properties`, for checking expressions before a device is chosen.
std::vector<std::string> device_property_names();

/// Sizes and device properties together: the constants of a space.
Scope constants_of(const Scope& sizes, const DeviceInfo& device);

}  // namespace ocltune
