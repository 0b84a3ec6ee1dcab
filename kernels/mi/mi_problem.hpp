#pragma once

#include <filesystem>
#include <optional>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Mutual information on the alignment in `input`, or else on a generated one, whose shape `sizes`
/// may change. Throws Error for a bad file or size.
Problem mi_problem(const std::optional<std::filesystem::path>& input, const Scope& sizes);

WorkloadType mi_workload();

}  // namespace ocltune
