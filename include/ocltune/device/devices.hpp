#pragma once

#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

struct Device {
  std::size_t index = 0;
  cl_device_id id = nullptr;
  DeviceInfo info;
};

/// Every device of every platform. Throws Error, saying what to install, where there is none.
std::vector<Device> list_devices();

/// `selector` is an index, "cpu", "gpu" or part of a name. Empty: the first GPU, else the first.
Device select_device(const std::string& selector);

/// Whether it is "all", "gpus" or a list with commas.
bool may_select_several(const std::string& selector);

/// For those, every device that an item matches; for any other selector, its one device.
std::vector<Device> select_devices(const std::string& selector);

/// Stands for this machine, where a problem needs no device.
DeviceInfo describe_host();

}  // namespace ocltune
