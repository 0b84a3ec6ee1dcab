#pragma once

#include "ocltune/kernels/built_in.hpp"

namespace ocltune {

/// `clblast-gemm`, `clblast-gemv` and `clblast-copy`.
BuiltIn clblast_built_in();

WorkloadType clblast_workload();
extern const DeploymentHooks clblast_deployment;

namespace blas {

/// As a problem's description: the routine's siblings are checked too.
constexpr const char* checks_siblings = "siblings";

}  // namespace blas
}  // namespace ocltune
