#pragma once

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// A problem file's buffers and launches.
WorkloadType kernel_workload();

/// A problem file's `command`.
WorkloadType command_workload();

}  // namespace ocltune
