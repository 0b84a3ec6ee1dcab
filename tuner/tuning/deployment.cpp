#include "ocltune/tuner/tuning/deployment.hpp"

#include "ocltune/measure/worker/worker.hpp"

namespace ocltune {

const DeploymentHooks* deployment_hooks(const Problem& problem) {
  const WorkloadType* type = registered_workload(problem.workload);
  return type == nullptr ? nullptr : type->deployment;
}

}  // namespace ocltune
