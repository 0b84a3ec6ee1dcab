#include "ocltune/device/device_name.hpp"

#include <cstring>

namespace ocltune {

bool is_named_by(const DeviceInfo& device, const std::string& selector) {
  for (const char* type : {"cpu", "gpu"}) {
    if (strcasecmp(selector.c_str(), type) == 0) return device.type == type;
  }
  const std::string names = device.name + "\n" + device.platform;
  return strcasestr(names.c_str(), selector.c_str()) != nullptr;
}

}  // namespace ocltune
