#pragma once

namespace ocltune {

/// Asks PoCL to keep each of its threads on a core of its own, unless POCL_AFFINITY is set.
/// Left alone, two of them often share a core for the whole of a short kernel, which doubles its
/// time. It changes the environment: call it before OpenCL is used and before any thread starts.
void pin_cpu_driver_threads();

}  // namespace ocltune
