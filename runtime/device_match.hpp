#pragma once

#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// One model of device under one OpenCL implementation, in any version of the driver.
/// The hardware's figures decide: a new driver may rename a device, and one name may cover several.
bool is_same_device(const DeviceInfo& left, const DeviceInfo& right);

/// Both are CPUs, or both are GPUs.
bool is_similar_device(const DeviceInfo& left, const DeviceInfo& right);

bool is_same_vendor(const DeviceInfo& left, const DeviceInfo& right);

}  // namespace ocltune
