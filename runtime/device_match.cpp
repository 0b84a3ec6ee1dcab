#include "ocltune/runtime/device_match.hpp"

#include <algorithm>
#include <cctype>

namespace ocltune {
namespace {

/// Lower-case letters and digits, without trademark signs.
std::string plain_name(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const std::string_view sign : {"(r)", "(tm)", "(c)"}) {
    for (std::size_t at = 0; (at = name.find(sign, at)) != std::string::npos;) {
      name.erase(at, sign.size());
    }
  }
  std::erase_if(name, [](unsigned char c) { return c > 127 || std::isalnum(c) == 0; });
  return name;
}

/// A platform's name changes between versions, but not in its first word.
std::string implementation(const DeviceInfo& device) {
  return plain_name(device.platform.substr(0, device.platform.find(' ')));
}

double figure(const DeviceInfo& device, std::string_view property) {
  const auto found = device.properties.find(property);
  return found == device.properties.end() ? 0 : found->second.number();
}

bool agree_on(const DeviceInfo& left, const DeviceInfo& right,
              std::initializer_list<std::string_view> properties) {
  return std::ranges::all_of(properties, [&](std::string_view property) {
    return figure(left, property) == figure(right, property);
  });
}

/// Drivers keep back different amounts of a card's memory. A CPU's figure follows the host's.
bool has_same_memory(const DeviceInfo& left, const DeviceInfo& right) {
  const auto [less, more] = std::minmax(
      {figure(left, "device.global_mem_size"), figure(right, "device.global_mem_size")});
  return left.is_cpu() || less >= 0.9 * more;
}

}  // namespace

bool is_same_device(const DeviceInfo& left, const DeviceInfo& right) {
  if (left.type != right.type || !agree_on(left, right, {"device.max_compute_units"}) ||
      !has_same_memory(left, right) || implementation(left) != implementation(right)) {
    return false;
  }
  if (plain_name(left.name) == plain_name(right.name)) return true;
  // Only another driver can give the same hardware another name.
  return left.driver != right.driver && is_same_vendor(left, right) &&
         agree_on(left, right,
                  {"device.max_clock_frequency", "device.global_mem_cache_size",
                   "device.local_mem_size"});
}

bool is_similar_device(const DeviceInfo& left, const DeviceInfo& right) {
  return left.type == right.type && (left.type == "cpu" || left.type == "gpu");
}

bool is_same_vendor(const DeviceInfo& left, const DeviceInfo& right) {
  return agree_on(left, right, {"device.vendor_id"});
}

}  // namespace ocltune
