#pragma once

#include <functional>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/device/measurement.hpp"
#include "ocltune/device/sensors/sensors.hpp"

namespace ocltune {

/// Keeps out the runs during which a GPU's clock was still rising, or was throttled.
class SteadyClock {
 public:
  /// A clock of `top_mhz` needs no warming up. `time` outlives it.
  SteadyClock(ClockSensor sensor, double top_mhz, const Clock& time);

  /// Calls `run` until the clock is steady, or for half a second, and gives the last run.
  Measurement sample(const std::function<Measurement()>& run);

 private:
  ClockSensor sensor_;
  const Clock& time_;
  /// The highest clock that has been steady, and the latest.
  double top_mhz_;
  double steady_mhz_;
  std::optional<Stopwatch> since_steady_;
};

}  // namespace ocltune
