#pragma once

#include <vector>

#include "ocltune/tuner/worker/workload.hpp"

namespace ocltune {

constexpr const char* worker_flag = "--ocltune-worker";
constexpr const char* relay_flag = "--ocltune-relay";

/// Call this first in `main` of any program that tunes. Workers are that program executed again:
/// in one, this serves the coordinator and never returns. Problem files need no `workloads`.
void serve_if_worker(int argc, char** argv, std::vector<WorkloadType> workloads = {});

/// Whether this program has called serve_if_worker, and so can be started as a worker.
bool can_serve_as_worker();

/// Whether this process was started as a worker, and so runs none of the program's own code.
bool is_worker();

/// The device, with the properties that the problem's workload adds.
DeviceInfo describe_for(const Problem& problem, const Device& device);

}  // namespace ocltune
