#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Problems that come with ocltune, and the workload that measures them and holds their hooks.
struct BuiltIn {
  std::vector<std::string> names;
  /// Throws Error for a bad size or input.
  Problem (*open)(const std::string& name, const Scope& sizes,
                  const std::optional<std::filesystem::path>& input);
  WorkloadType workload;
  bool takes_input = false;
};

std::vector<std::string> built_in_names();

/// For serve_if_worker().
std::vector<WorkloadType> built_in_workloads();

/// A built-in problem by its name, or else a problem file. `sizes` replace the problem's own.
Problem open_problem(const std::string& name, const Scope& sizes = {},
                     const std::optional<std::filesystem::path>& input = std::nullopt);

/// For TuneSettings::problem_at, as a built-in problem has check sizes and limits of its own at
/// each shape. Unset for any other problem.
std::function<Problem(const Scope&)> built_in_at(
    const Problem& problem, const std::optional<std::filesystem::path>& input = std::nullopt);

}  // namespace ocltune
