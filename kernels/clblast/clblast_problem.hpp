#pragma once

#include <optional>
#include <string>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// `clblast-gemm` or `clblast-gemv`, and nothing for any other name. Throws Error for a bad size.
std::optional<Problem> clblast_problem(const std::string& name, const Scope& sizes);

WorkloadType clblast_workload();

namespace blas {

/// As a problem's description: a run times each of its check sizes, as a launch of its own.
constexpr const char* times_ladder = "ladder";
/// As a problem's description: the routine's siblings are checked too.
constexpr const char* checks_siblings = "siblings";

}  // namespace blas
}  // namespace ocltune
