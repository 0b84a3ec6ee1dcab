#pragma once

#include "ocltune/device/opencl.hpp"
#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Throws Mismatch unless the launch's arguments are of the number, kinds and types that the kernel
/// declares. OpenCL checks only an argument's size, so an int passed for a float would go
/// unnoticed.
void check_arguments(const cl::Kernel& kernel, const Step& launch, const Scope& scope,
                     const WorkloadContext& context);

/// Throws Error unless each argument that is given as bytes has as many as its type. For a struct
/// that takes a build and a launch.
void check_byte_counts(const cl::Kernel& kernel, const Step& launch, const Scope& scope,
                       const WorkloadContext& context);

}  // namespace ocltune
