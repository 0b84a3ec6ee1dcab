#pragma once

#include "ocltune/device/opencl.hpp"

namespace ocltune {

/// The time between two of an event's, or two events', moments by the device's clock.
double ms_between(const cl::Event& first, cl_profiling_info from, const cl::Event& last,
                  cl_profiling_info to);

/// Whether the queue's events account for the time that the host waits for a command. Some drivers
/// give every event the same times, or count in another unit.
bool has_useful_events(const cl::CommandQueue& queue);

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
