#pragma once

#include "ocltune/kernels/probe/gauge.hpp"

/// Each experiment gives its figures by the names that docs/comparing.md lists.
namespace ocltune::probing {

Scope measure_float_arithmetic(const Gauge& gauge);
/// Nothing on a device without double precision.
Scope measure_double_arithmetic(const Gauge& gauge);
Scope measure_global_bandwidth(const Gauge& gauge);
Scope measure_local_bandwidth(const Gauge& gauge);
Scope measure_latencies(const Gauge& gauge);
Scope measure_launches(const Gauge& gauge);
Scope measure_transfers(const Gauge& gauge);

/// The SCATTER of memory.cl. As it leaves 1 when divided by 4, a chain visits every link.
constexpr cl_uint scatter = 2654435761;

/// The words in a vector of memory.cl: a cache line on a CPU, the widest load on a GPU.
cl_uint memory_lanes(const Gauge& gauge);
cl::Kernel memory_kernel(const Gauge& gauge, const std::string& name);

/// A power of two well beyond the caches, unless the device is too small or too slow for that.
std::size_t working_set_bytes(const Gauge& gauge);

}  // namespace ocltune::probing
