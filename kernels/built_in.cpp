#include "ocltune/kernels/built_in.hpp"

#include <algorithm>

#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/kernels/probe/probe.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::vector<BuiltIn> built_ins() {
  const auto open_mi = [](const std::string&, const Scope& sizes,
                          const std::optional<std::filesystem::path>& input) {
    return mi_problem(input, sizes);
  };
  return {{{"mi"}, open_mi, mi_workload(), /*takes_input=*/true}, clblast_built_in()};
}

}  // namespace

std::vector<std::string> built_in_names() {
  std::vector<std::string> names;
  for (const BuiltIn& built_in : built_ins()) {
    names.insert(names.end(), built_in.names.begin(), built_in.names.end());
  }
  return names;
}

std::vector<WorkloadType> built_in_workloads() {
  std::vector<WorkloadType> workloads = {probe_workload()};
  for (const BuiltIn& built_in : built_ins()) workloads.push_back(built_in.workload);
  return workloads;
}

Problem open_problem(const std::string& name, const Scope& sizes,
                     const std::optional<std::filesystem::path>& input) {
  const std::vector<BuiltIn> all = built_ins();
  const auto found = std::ranges::find_if(
      all, [&](const BuiltIn& built_in) { return std::ranges::count(built_in.names, name) > 0; });
  if (input && (found == all.end() || !found->takes_input)) {
    throw Error(
        "--input is for the built-in problem 'mi'; a problem file names its data with 'fill'");
  }
  return found == all.end() ? read_problem_file(name, sizes) : found->open(name, sizes, input);
}

std::function<Problem(const Scope&)> built_in_at(
    const Problem& problem, const std::optional<std::filesystem::path>& input) {
  if (!problem.folder.empty()) return {};
  return [name = problem.plan.name, input](const Scope& sizes) {
    return open_problem(name, sizes, input);
  };
}

}  // namespace ocltune
