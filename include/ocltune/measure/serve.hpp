#pragma once

#include <vector>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Call this first in `main` of any program that tunes. Workers are that program executed again:
/// in one, this serves the coordinator and never returns. Problem files need no `workloads`.
void serve_if_worker(int argc, char** argv, std::vector<WorkloadType> workloads = {});

}  // namespace ocltune
