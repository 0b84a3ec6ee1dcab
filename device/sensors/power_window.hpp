#pragma once

#include <cstddef>
#include <functional>
#include <optional>

#include "ocltune/device/sensors/sensors.hpp"

namespace ocltune {

/// Turns a meter's readings under a steady load into the mean power.
class PowerWindow {
 public:
  /// `meter` outlives it.
  explicit PowerWindow(const PowerMeter& meter) : meter_(meter) {}

  /// `at_ms` counts from the start of the load. Gives watts once the readings suffice.
  /// Throws Error for a meter that stands still.
  std::optional<double> add(double at_ms, double reading);

 private:
  struct Reading {
    double at_ms = 0;
    double value = 0;
  };

  const PowerMeter& meter_;
  std::optional<Reading> previous_;
  Reading first_;
  std::size_t count_ = 0;
  double sum_ = 0;
};

/// Calls `run` again and again, with the number of runs to make back to back, while another thread
/// reads the meter. Gives watts, or throws what `run` or the meter throws.
double mean_power_w(const PowerMeter& meter, const std::function<void(std::size_t)>& run);

}  // namespace ocltune
