#include "ocltune/runtime/device_match.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace ocltune {
namespace {

/// Where the item that starts with `word` lies in the list that ends a name of Mesa's, with the
/// separator before it. The length is 0 if there is none.
std::pair<std::size_t, std::size_t> mesa_item(const std::string& name, const std::string& word) {
  for (const std::string separator : {", ", " / ", "("}) {
    const std::size_t start = name.rfind(separator + word + " ");
    if (start == std::string::npos) continue;
    const std::size_t end = name.find_first_of(",/)", start + separator.size());
    if (end != std::string::npos) return {start, end - start};
  }
  return {0, 0};
}

std::string compiler_of(const DeviceInfo& device) {
  const auto [start, length] = mesa_item(device.name, "LLVM");
  return device.name.substr(start, length);
}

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

std::string model_name(const DeviceInfo& device) {
  std::string name = without_kernel_release(device.name);
  const auto [start, length] = mesa_item(name, "LLVM");
  return plain_name(name.erase(start, length));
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

std::string without_kernel_release(std::string name) {
  const auto [start, length] = mesa_item(name, "DRM");
  if (length == 0) return name;
  // Older versions name LLVM after the release.
  const std::size_t compiler = mesa_item(name, "LLVM").first;
  const std::size_t from = name[start] == '(' ? start + 1 : start;
  const std::size_t end = compiler > start ? compiler : name.find(')', start);
  return name.erase(from, end - from);
}

bool is_same_driver(const DeviceInfo& left, const DeviceInfo& right) {
  return left.driver == right.driver && compiler_of(left) == compiler_of(right);
}

bool is_same_device(const DeviceInfo& left, const DeviceInfo& right) {
  if (left.type != right.type || !agree_on(left, right, {"device.max_compute_units"}) ||
      !has_same_memory(left, right) || implementation(left) != implementation(right)) {
    return false;
  }
  if (left.name == right.name || model_name(left) == model_name(right)) return true;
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
