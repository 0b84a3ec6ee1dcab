#pragma once

#include "ocltune/device/opencl.hpp"

namespace ocltune {

/// Builds a program's source again, down to its binary, in a way that no cache of the driver can
/// spare. Gives the processor time, which does not grow while other workers have their turns.
double compile_ms(const cl::Program& program, const cl::Device& device);

}  // namespace ocltune
