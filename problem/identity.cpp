#include "ocltune/problem/identity.hpp"

#include <filesystem>

#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/plan_json.hpp"
#include "ocltune/runtime/problem_match.hpp"

namespace ocltune {
namespace {

/// A key that Plan gains is covered, unless it is listed here.
std::string plan_hash(const Plan& plan) {
  Json json = plan;
  for (const char* key : {"name", "sizes", "parameters", "constraints", "default", "launch_only",
                          "unroll_factors", "tuned_setup"}) {
    json.erase(key);
  }
  return content_hash(json_text(json));
}

/// An unchecked tuning is one of the same problem.
bool has_default_as_reference(const Problem& problem) {
  return problem.outputs_checked || problem.workload != kernel_workload_name
             ? problem.default_is_reference
             : parse_kernel_description(problem.description, problem.plan.launches)
                   .default_is_reference();
}

}  // namespace

std::string data_hashes(const Problem& problem) {
  std::string hashes;
  for (const auto& [name, bytes] : problem.files)
    hashes += content_hash(name) + content_hash(bytes);
  return hashes;
}

ProblemIdentity identity_of(const Problem& problem) {
  ProblemIdentity identity{.headers = problem.headers};
  auto& parts = identity.parts;
  parts["checks"] = content_hash(problem.workload + "\n" + problem.description);
  parts["plan"] = plan_hash(problem.plan);
  if (problem.plan.stated_default && has_default_as_reference(problem)) {
    parts["default"] = content_hash(json_text(*problem.plan.stated_default));
  }
  if (const auto limit = error_limit(problem)) parts[error_limit_part] = Value(*limit).text();
  if (!problem.programs.empty()) parts["programs"] = content_hash(json_text(problem.programs));
  if (problem.workload == command_workload_name && problem.functions.names.empty()) {
    parts[folder_part] = std::filesystem::weakly_canonical(problem.folder);
  }
  // A built-in problem has no folder, and the same configurations are right for all its inputs.
  if (problem.folder.empty()) return identity;
  const bool has_file = !problem.file.empty();
  if (!problem.files.empty()) {
    (has_file ? parts["data"] : identity.input_hash) = content_hash(data_hashes(problem));
  }
  if (!problem.fingerprints.empty()) {
    (has_file ? parts["depends"] : identity.program_hash) = content_hash(problem.fingerprints);
  }
  return identity;
}

}  // namespace ocltune
