#include "ocltune/tuner/device/devices.hpp"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <algorithm>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/device/device_name.hpp"

namespace ocltune {
namespace {

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  // A driver that is installed without its hardware answers with an error.
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_device_id> ids(count);
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr) != CL_SUCCESS) {
    return {};
  }
  return ids;
}

bool matches(const Device& device, const std::string& selector) {
  if (const Value index = Value::from_text(selector); index.is_integer() && selector.size() <= 2) {
    return index == device.index;
  }
  return is_named_by(device.info, selector);
}

}  // namespace

std::vector<Device> list_devices() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS) count = 0;
  std::vector<cl_platform_id> platforms(count);
  if (count > 0) clGetPlatformIDs(count, platforms.data(), nullptr);
  std::vector<Device> devices;
  for (cl_platform_id platform : platforms) {
    for (cl_device_id id : devices_of(platform)) {
      devices.push_back({devices.size(), id, describe_device(id)});
    }
  }
  if (devices.empty()) {
    throw Error(
        "no OpenCL platform with a device was found; install your GPU's OpenCL driver, or PoCL "
        "for the CPU (apt install pocl-opencl-icd)");
  }
  return devices;
}

Device select_device(const std::string& selector) {
  const std::vector<Device> devices = list_devices();
  const auto found = std::ranges::find_if(devices, [&](const Device& device) {
    return matches(device, selector.empty() ? "gpu" : selector);
  });
  if (found != devices.end()) return *found;
  if (selector.empty()) return devices.front();
  std::string message = "--device: no device matches '" + selector + "'; choose from:";
  for (const Device& device : devices) {
    message += fmt::format("\n  {}  {}  {}", device.index, device.info.type, device.info.name);
  }
  throw Error(message);
}

DeviceInfo describe_host() {
  utsname system{};
  uname(&system);
  return {.name = system.nodename,
          .platform = system.machine,
          .type = "host",
          .properties = {{"device.type", "host"}}};
}

}  // namespace ocltune
