// Linux's powercap, and the hwmon folder of the amdgpu driver.

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <vector>

#include "ocltune/device/sensors/sensors.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// Empty where it cannot be read.
std::string word_in(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

double number_in(const fs::path& file) {
  errno = 0;
  const Value number = Value::from_text(word_in(file));
  if (number.is_number()) return number.number();
  if (errno == EACCES) {
    throw Error(
        fmt::format("only root may read {0}; an administrator can allow it with: chmod a+r {0}",
                    file.string()));
  }
  throw Error(fmt::format("cannot read {}: {}", file.string(),
                          errno != 0 ? std::strerror(errno) : "it holds no number"));
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

/// Its counter starts again at zero when it has passed its range, which takes minutes.
class Zone {
 public:
  explicit Zone(const fs::path& folder)
      : counter_(folder / "energy_uj"),
        last_uj_(number_in(counter_)),
        range_uj_(number_in(folder / "max_energy_range_uj")) {}

  double microjoules() {
    const double now_uj = number_in(counter_);
    total_uj_ += now_uj - last_uj_ + (now_uj < last_uj_ ? range_uj_ : 0);
    last_uj_ = now_uj;
    return total_uj_;
  }

 private:
  fs::path counter_;
  double last_uj_;
  double range_uj_;
  double total_uj_ = 0;
};

/// A package includes its "core" and "uncore", but not its "dram". "psys" is the whole platform.
bool belongs_to(PowercapPart part, const std::string& name) {
  if (part == PowercapPart::integrated_graphics) return name == "uncore";
  return name.starts_with("package-") || name == "dram";
}

fs::path hwmon_of(const std::string& pci_address, const fs::path& sysfs) {
  const fs::path folder = sysfs / "bus/pci/devices" / (pci_address + ".0") / "hwmon";
  for (const fs::path& monitor : entries_of(folder)) {
    if (word_in(monitor / "name") == "amdgpu") return monitor;
  }
  throw Error(folder.string() + " has no sensors of the amdgpu driver");
}

}  // namespace

PowerMeter powercap_meter(PowercapPart part, const fs::path& sysfs) {
  const fs::path folder = sysfs / "class/powercap";
  std::vector<Zone> zones;
  for (const fs::path& zone : entries_of(folder)) {
    // AMD's processors use this name too. The zones of "intel-rapl-mmio" repeat the packages.
    if (zone.filename().string().starts_with("intel-rapl:") &&
        belongs_to(part, word_in(zone / "name"))) {
      zones.emplace_back(zone);
    }
  }
  if (zones.empty()) {
    throw Error(
        folder.string() +
        " has no RAPL zone for it. Load the module intel_rapl_msr; a virtual machine has no "
        "such meter, and a container needs the host's /sys, named by OCLTUNE_SYSFS");
  }
  const auto joules = [zones]() mutable {
    double total_uj = 0;
    for (Zone& zone : zones) total_uj += zone.microjoules();
    return 1e-6 * total_uj;
  };
  // It is updated every millisecond, but each reading takes the processor from the kernel.
  return {.name = "powercap's energy_uj",
          .read = joules,
          .counts_energy = true,
          .poll_ms = 20,
          .lag_ms = 20,
          .window_ms = 100};
}

PowerMeter amdgpu_meter(const std::string& pci_address, const fs::path& sysfs) {
  const fs::path monitor = hwmon_of(pci_address, sysfs);
  // A card has either or both. The firmware chooses the time of the average, up to a second.
  const bool is_instant = !word_in(monitor / "power1_input").empty();
  const fs::path file = monitor / (is_instant ? "power1_input" : "power1_average");
  number_in(file);
  return {.name = file,
          .read = [file] { return 1e-6 * number_in(file); },
          .poll_ms = 10,
          .lag_ms = is_instant ? 100.0 : 1100.0,
          .window_ms = 300};
}

ClockSensor amdgpu_clock(const std::string& pci_address, const fs::path& sysfs) {
  const fs::path hertz = hwmon_of(pci_address, sysfs) / "freq1_input";
  const auto mhz = [hertz]() -> std::optional<double> {
    const Value number = Value::from_text(word_in(hertz));
    // A card that has gone to sleep since the run shows 0.
    if (!number.is_number() || number.number() == 0) return std::nullopt;
    return 1e-6 * number.number();
  };
  // hwmon gives no reason for a low clock.
  return {mhz, [] { return false; }};
}

}  // namespace ocltune
