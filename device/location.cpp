#include "ocltune/device/location.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>
#include <fstream>
#include <optional>

#include "ocltune/device/devices.hpp"

namespace ocltune {
namespace {

// From cl_khr_pci_bus_info, cl_nv_device_attribute_query and cl_amd_device_attribute_query.
constexpr cl_device_info pci_bus_info_khr = 0x410F;
constexpr cl_device_info kernel_exec_timeout_nv = 0x4005;
constexpr cl_device_info pci_bus_nv = 0x4008;
constexpr cl_device_info pci_slot_nv = 0x4009;
constexpr cl_device_info pci_domain_nv = 0x400A;
constexpr cl_device_info topology_amd = 0x4037;

template <typename Answer>
std::optional<Answer> query(const Device& device, cl_device_info name) {
  Answer answer{};
  if (clGetDeviceInfo(device.id, name, sizeof answer, &answer, nullptr) != CL_SUCCESS) return {};
  return answer;
}

std::string pci_address(unsigned domain, unsigned bus, unsigned slot) {
  return fmt::format("{:04x}:{:02x}:{:02x}", domain, bus, slot);
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

bool share_hardware(const Location& one, const Location& other) {
  return (one.is_cpu || other.is_cpu || one.card == other.card) && one.host == other.host;
}

std::string host_identity() {
  std::string identity = variable("OCLTUNE_HOST");
  if (identity.empty()) std::ifstream("/proc/sys/kernel/random/boot_id") >> identity;
  return identity.empty() ? describe_host().name : identity;
}

std::string node_name() {
  for (const char* name : {"OCLTUNE_HOST", "SLURMD_NODENAME"}) {
    if (std::string value = variable(name); !value.empty()) return value;
  }
  return describe_host().name;
}

std::optional<std::string> pci_address_of(const Device& device) {
  if (const auto pci = query<std::array<cl_uint, 4>>(device, pci_bus_info_khr)) {
    return pci_address((*pci)[0], (*pci)[1], (*pci)[2]);
  }
  if (const auto bus = query<cl_uint>(device, pci_bus_nv)) {
    // The slot's low three bits are the function.
    return pci_address(query<cl_uint>(device, pci_domain_nv).value_or(0), *bus,
                       query<cl_uint>(device, pci_slot_nv).value_or(0) >> 3);
  }
  if (const auto topology = query<std::array<cl_uchar, 24>>(device, topology_amd)) {
    return pci_address(0, (*topology)[21], (*topology)[22]);
  }
  return std::nullopt;
}

std::string card_identity(const Device& device) {
  return pci_address_of(device).value_or(fmt::format("{} {}", device.index, device.info.name));
}

bool has_enabled_output(const std::filesystem::path& drm_folder, const std::string& pci_address) {
  std::error_code error;
  for (const auto& output : std::filesystem::directory_iterator(drm_folder, error)) {
    std::string state;
    std::ifstream(output.path() / "enabled") >> state;
    // An output lies in CARD/drm/card0/.
    const std::filesystem::path card =
        std::filesystem::canonical(output.path() / "../../..", error);
    if (state == "enabled" && card.filename().string().starts_with(pci_address)) return true;
  }
  return false;
}

bool drives_display(const Device& device) {
  if (device.info.type != "gpu") return false;
  return query<cl_bool>(device, kernel_exec_timeout_nv).value_or(CL_FALSE) != CL_FALSE ||
         has_enabled_output("/sys/class/drm", pci_address_of(device).value_or(""));
}

}  // namespace ocltune
