#pragma once

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune::testing {

/// Takes turns on a device as a kernel does, and appends "run|build BEGIN END" to the file that its
/// description names. It is fastest at X=5, but on PoCL's `basic` device at X=2.
WorkloadType diary_workload();

}  // namespace ocltune::testing
