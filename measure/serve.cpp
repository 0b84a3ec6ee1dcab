#include "ocltune/measure/serve.hpp"

#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/measure/workloads/generated_workload.hpp"
#include "ocltune/measure/workloads/workloads.hpp"

namespace ocltune {

void serve_if_worker(int argc, char** argv, std::vector<WorkloadType> workloads) {
  workloads.push_back(kernel_workload());
  workloads.push_back(command_workload());
  workloads.push_back(generated_workload());
  serve_workloads(argc, argv, std::move(workloads));
}

}  // namespace ocltune
