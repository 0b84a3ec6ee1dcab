#include "ocltune/device/opencl.hpp"

#include "ocltune/runtime/opencl_calls.hpp"

namespace ocltune {

std::string describe(const cl::Error& error) { return describe_call(error.what(), error.err()); }

}  // namespace ocltune
