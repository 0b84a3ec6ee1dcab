#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// For serve_if_worker().
std::vector<WorkloadType> built_in_workloads();

/// A built-in problem by its name, or else a problem file. `sizes` replace the problem's own.
Problem open_problem(const std::string& name, const Scope& sizes = {},
                     const std::optional<std::filesystem::path>& input = std::nullopt);

}  // namespace ocltune
