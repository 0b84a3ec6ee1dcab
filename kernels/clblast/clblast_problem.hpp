#pragma once

#include <string>

#include "ocltune/kernels/built_in.hpp"

namespace ocltune {

/// `clblast-gemm` and `clblast-gemv`.
BuiltIn clblast_built_in();

WorkloadType clblast_workload();
extern const DeploymentHooks clblast_deployment;

namespace blas {

/// As a problem's description: a run times each of its check sizes, and gives a metric for each.
constexpr const char* times_ladder = "ladder";
inline std::string shape_metric(std::size_t shape) {
  return "shape_" + std::to_string(shape) + "_ms";
}
/// As a problem's description: the routine's siblings are checked too.
constexpr const char* checks_siblings = "siblings";

}  // namespace blas
}  // namespace ocltune
