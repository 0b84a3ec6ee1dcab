#pragma once

namespace ocltune {

/// The host also waits for the driver, and on a busy machine for a core.
constexpr double most_host_ratio = 10;

/// What the device's clock and the host's say of the same launches.
struct ClockReadings {
  /// From the start of the first launch to the end of the last.
  double device_ms = 0;
  /// From the moment at which the first was queued.
  double device_queued_ms = 0;
  double host_ms = 0;
};

/// The device's time where the host's bears it out. It is the host's where the device's is far too
/// short, and 0 where it is too long.
double believable_ms(const ClockReadings& readings);

}  // namespace ocltune
