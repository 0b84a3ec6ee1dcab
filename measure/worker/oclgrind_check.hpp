#pragma once

#include "ocltune/measure/worker/messages.hpp"
#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// Carries out a `sanitize` request, in a worker that runs under Oclgrind.
Reply check_with_oclgrind(const Setup& setup, const WorkloadType& type, const Request& request);

}  // namespace ocltune
