// The few calls of NVIDIA's management library that only read. It comes with the driver, and is
// loaded at run time so that ocltune starts without one.

#include <dlfcn.h>
#include <fmt/format.h>

#include "ocltune/device/sensors/sensors.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr int success = 0;
constexpr int sm_clock = 1;
/// The power cap, the hardware's slowdown, both kinds of thermal slowdown, and the power brake.
constexpr unsigned long long throttling_reasons = 0x4 | 0x8 | 0x20 | 0x40 | 0x80;

/// The library stays loaded until the process ends, as its threads do.
class Card {
 public:
  Card(const std::string& pci_address, const std::string& library)
      : library_(dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (library_ == nullptr) {
      throw Error(fmt::format(
          "NVML cannot be loaded ({}); install the driver's utilities, or give the container the "
          "'utility' capability",
          dlerror()));
    }
    require("nvmlInit_v2");
    require("nvmlDeviceGetHandleByPciBusId_v2", (pci_address + ".0").c_str(), &handle_);
  }

  /// Nothing where the card or the library lacks it.
  template <typename Answer, typename... Arguments>
  std::optional<Answer> ask(const char* function, Arguments... arguments) const {
    Answer answer{};
    return call(function, handle_, arguments..., &answer) == success ? std::optional(answer)
                                                                     : std::nullopt;
  }

  /// Throws Error with NVML's reason.
  template <typename Answer>
  double read(const char* function) const {
    Answer answer{};
    require(function, handle_, &answer);
    return static_cast<double>(answer);
  }

 private:
  template <typename Result = int, typename... Arguments>
  std::optional<Result> call(const char* function, Arguments... arguments) const {
    void* address = dlsym(library_, function);
    if (address == nullptr) return std::nullopt;
    return reinterpret_cast<Result (*)(Arguments...)>(address)(arguments...);
  }

  template <typename... Arguments>
  void require(const char* function, Arguments... arguments) const {
    const std::optional<int> code = call(function, arguments...);
    if (!code) throw Error(fmt::format("NVML has no {}; update the driver", function));
    if (*code == success) return;
    throw Error(fmt::format("NVML's {} answers: {}", function,
                            call<const char*>("nvmlErrorString", *code).value_or("an error")));
  }

  void* library_;
  void* handle_ = nullptr;
};

}  // namespace

PowerMeter nvml_meter(const std::string& pci_address, const std::string& library) {
  const Card card(pci_address, library);
  constexpr const char* millijoules = "nvmlDeviceGetTotalEnergyConsumption";
  if (card.ask<unsigned long long>(millijoules)) {
    // Recent cards update it every 100 ms.
    return {.name = "NVML's energy counter",
            .read = [card] { return 1e-3 * card.read<unsigned long long>(millijoules); },
            .counts_energy = true,
            .poll_ms = 2,
            .lag_ms = 120,
            .window_ms = 280};
  }
  // Cards before Volta have no counter. On some later ones, this is the mean of the last second.
  PowerMeter meter{.name = "NVML's power reading",
                   .read = [card] { return 1e-3 * card.read<unsigned>("nvmlDeviceGetPowerUsage"); },
                   .poll_ms = 10,
                   .lag_ms = 1100,
                   .window_ms = 300};
  meter.read();
  return meter;
}

ClockSensor nvml_clock(const std::string& pci_address, const std::string& library) {
  const Card card(pci_address, library);
  return {[card] { return card.ask<unsigned>("nvmlDeviceGetClockInfo", sm_clock); },
          [card] {
            // Every driver has this name. Newer ones call it ClocksEventReasons as well.
            const auto reasons =
                card.ask<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons");
            return (reasons.value_or(0) & throttling_reasons) != 0;
          }};
}

}  // namespace ocltune
