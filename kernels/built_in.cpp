#include "ocltune/kernels/built_in.hpp"

namespace ocltune {

std::vector<WorkloadType> built_in_workloads() { return {}; }

}  // namespace ocltune
