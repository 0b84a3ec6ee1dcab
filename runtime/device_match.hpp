#pragma once

#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// One model of device under one OpenCL implementation, in any version of the driver.
/// The hardware's figures decide: a new driver may rename a device, and one name may cover several.
bool is_same_device(const DeviceInfo& left, const DeviceInfo& right);

/// One version of the driver, and of the compiler where the device's name tells that.
bool is_same_driver(const DeviceInfo& left, const DeviceInfo& right);

/// Mesa ends an AMD device's name as in "(navi21, LLVM 15.0.6, DRM 3.49, 6.1.0-13-amd64)". This
/// removes the last two items, which change with each update of the Linux kernel.
std::string without_kernel_release(std::string name);

/// Both are CPUs, or both are GPUs.
bool is_similar_device(const DeviceInfo& left, const DeviceInfo& right);

bool is_same_vendor(const DeviceInfo& left, const DeviceInfo& right);

}  // namespace ocltune
