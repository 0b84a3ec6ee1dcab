#include "ocltune/runtime/clock_readings.hpp"

#include <algorithm>

namespace ocltune {
namespace {

/// No launch is over sooner.
constexpr double shortest_launch_ms = 2e-5;
constexpr double longest_wake_up_ms = 100;

}  // namespace

double believable_ms(const ClockReadings& readings) {
  const auto [device_ms, device_queued_ms, host_ms] = readings;
  if (device_ms > 1.1 * host_ms + 0.1) return 0;
  const double least_ms = (host_ms - longest_wake_up_ms) / most_host_ratio;
  const bool is_too_short =
      device_ms < shortest_launch_ms || std::max(device_ms, device_queued_ms) < least_ms;
  return is_too_short ? host_ms : device_ms;
}

}  // namespace ocltune
