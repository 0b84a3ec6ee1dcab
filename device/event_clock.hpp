#pragma once

#include "ocltune/device/opencl.hpp"
#include "ocltune/runtime/clock_readings.hpp"

namespace ocltune {

/// The time between two of an event's, or two events', moments by the device's clock.
double ms_between(const cl::Event& first, cl_profiling_info from, const cl::Event& last,
                  cl_profiling_info to);

/// Whether the queue's events account for the time that the host waits for a command. Some drivers
/// give every event the same times, or count in another unit.
bool has_useful_events(const cl::CommandQueue& queue);

}  // namespace ocltune
