#include "ocltune/kernels/built_in.hpp"

#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/kernels/probe/probe.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

std::vector<WorkloadType> built_in_workloads() {
  return {mi_workload(), probe_workload(), clblast_workload()};
}

Problem open_problem(const std::string& name, const Scope& sizes,
                     const std::optional<std::filesystem::path>& input) {
  if (name == "mi") return mi_problem(input, sizes);
  if (input) {
    throw Error(
        "--input is for the built-in problem 'mi'; a problem file names its data with 'fill'");
  }
  if (std::optional<Problem> problem = clblast_problem(name, sizes)) return std::move(*problem);
  return read_problem_file(name, sizes);
}

}  // namespace ocltune
