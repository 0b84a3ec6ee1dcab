#include "ocltune/device/sensors/sensors.hpp"

#include <cstdlib>

#include "ocltune/device/devices.hpp"
#include "ocltune/device/location.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t nvidia_vendor = 0x10DE;
constexpr std::size_t amd_vendor = 0x1002;
constexpr std::size_t intel_vendor = 0x8086;
constexpr const char* nvml_library = "libnvidia-ml.so.1";
/// Intel puts the graphics of a processor here, and no card.
constexpr const char* integrated_graphics_address = "0000:00:02";

/// A container may have the host's sysfs in another place, as Docker hides powercap in its own.
std::filesystem::path sysfs() {
  const char* folder = std::getenv("OCLTUNE_SYSFS");
  return folder != nullptr && *folder != '\0' ? folder : "/sys";
}

std::string address_of(const Device& device) {
  if (const auto address = pci_address_of(device)) return *address;
  throw Error("its driver gives no PCI address, by which to find its meter");
}

}  // namespace

PowerMeter power_meter_of(const Device& device) {
  return at_place("energy cannot be measured on " + device.info.name, [&] {
    if (device.info.is_cpu()) return powercap_meter(PowercapPart::processors_and_memory, sysfs());
    const std::size_t vendor = device.info.limit("vendor_id");
    if (vendor == nvidia_vendor) return nvml_meter(address_of(device), nvml_library);
    if (vendor == amd_vendor) return amdgpu_meter(address_of(device), sysfs());
    if (vendor == intel_vendor && address_of(device) == integrated_graphics_address) {
      return powercap_meter(PowercapPart::integrated_graphics, sysfs());
    }
    throw Error(
        "ocltune knows the meters of NVIDIA's and AMD's GPUs, and of processors and their "
        "integrated graphics");
  });
}

std::optional<ClockSensor> clock_sensor_of(const Device& device) {
  if (device.info.type != "gpu") return std::nullopt;
  try {
    const std::size_t vendor = device.info.limit("vendor_id");
    if (vendor == nvidia_vendor) return nvml_clock(address_of(device), nvml_library);
    if (vendor == amd_vendor) return amdgpu_clock(address_of(device), sysfs());
  } catch (const Error&) {
    // Times can be taken without it.
  }
  return std::nullopt;
}

}  // namespace ocltune
