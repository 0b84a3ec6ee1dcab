#pragma once

#include <vector>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

constexpr const char* worker_flag = "--ocltune-worker";
constexpr const char* relay_flag = "--ocltune-relay";

/// serve_if_worker(), once the list of workloads is complete.
void serve_workloads(int argc, char** argv, std::vector<WorkloadType> workloads);

/// Whether this program has called serve_if_worker, and so can be started as a worker.
bool can_serve_as_worker();

/// Whether this process was started as a worker, and so runs none of the program's own code.
bool is_worker();

/// Null unless serve_if_worker() was given one of this name.
const WorkloadType* registered_workload(const std::string& name);

/// The device, with the properties that the problem's workload adds.
DeviceInfo describe_for(const Problem& problem, const Device& device);

}  // namespace ocltune
