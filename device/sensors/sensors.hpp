#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace ocltune {

struct Device;

/// What reports one device's consumption. It changes no setting.
struct PowerMeter {
  /// For messages.
  std::string name;
  /// Joules since some moment if `counts_energy`, and otherwise watts. Throws Error.
  std::function<double()> read;
  bool counts_energy = false;
  double poll_ms = 0;
  /// For so long after the load has begun, a reading may still tell of the time before.
  double lag_ms = 0;
  /// The least time over which readings are combined.
  double window_ms = 0;
};

/// What reports the clock of a GPU's cores.
struct ClockSensor {
  /// Nothing where it does not answer.
  std::function<std::optional<double>()> mhz;
  /// Whether heat or a power limit holds the clock down.
  std::function<bool()> is_throttled;
};

/// Throws Error, saying what is missing.
PowerMeter power_meter_of(const Device& device);
std::optional<ClockSensor> clock_sensor_of(const Device& device);

/// These take a card's PCI address as "0000:3b:00". They throw Error, saying what is missing.
PowerMeter nvml_meter(const std::string& pci_address, const std::string& library);
ClockSensor nvml_clock(const std::string& pci_address, const std::string& library);
PowerMeter amdgpu_meter(const std::string& pci_address, const std::filesystem::path& sysfs);
ClockSensor amdgpu_clock(const std::string& pci_address, const std::filesystem::path& sysfs);

enum class PowercapPart { processors_and_memory, integrated_graphics };
PowerMeter powercap_meter(PowercapPart part, const std::filesystem::path& sysfs);

}  // namespace ocltune
