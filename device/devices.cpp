#include "ocltune/device/devices.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <sstream>

#include "ocltune/base/text.hpp"
#include "ocltune/device/device_name.hpp"
#include "ocltune/space/error.hpp"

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

bool is_word(const std::string& selector, const char* word) {
  return strcasecmp(selector.c_str(), word) == 0;
}

bool matches(const Device& device, const std::string& selector) {
  if (const Value index = Value::from_text(selector); index.is_integer() && selector.size() <= 2) {
    return index == device.index;
  }
  return is_named_by(device.info, selector);
}

Error no_match(const std::string& selector, const std::vector<Device>& devices) {
  std::string message = "--device: no device matches '" + selector + "'; choose from:";
  for (const Device& device : devices) {
    message += fmt::format("\n  {}  {}  {}", device.index, device.info.type, device.info.name);
  }
  return Error(message);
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
  throw no_match(selector, devices);
}

bool may_select_several(const std::string& selector) {
  return is_word(selector, "all") || is_word(selector, "gpus") ||
         selector.find(',') != std::string::npos;
}

std::vector<Device> select_devices(const std::string& selector) {
  std::vector<Device> devices = list_devices();
  // Some devices have commas in their names.
  const auto is_named = [&](const Device& device) { return matches(device, selector); };
  if (is_word(selector, "all")) return devices;
  if (!may_select_several(selector) || std::ranges::any_of(devices, is_named)) {
    return {select_device(selector)};
  }
  std::set<std::size_t> chosen;
  std::istringstream list(selector);
  for (std::string text; std::getline(list >> std::ws, text, ',');) {
    const std::string item(trimmed(text));
    bool has_match = false;
    for (const Device& device : devices) {
      if (item.empty() || !matches(device, is_word(item, "gpus") ? "gpu" : item)) continue;
      chosen.insert(device.index);
      has_match = true;
    }
    if (!has_match) throw no_match(item, devices);
  }
  std::erase_if(devices, [&](const Device& device) { return !chosen.contains(device.index); });
  return devices;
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
