#pragma once

#include "ocltune/cli/json_output.hpp"
#include "ocltune/measure/pool/worker_report.hpp"

namespace ocltune::cli {

JsonOutput workers_json(const std::vector<WorkerReport>& workers);

/// How many there were, and each outlier. Nothing for a single device.
void print_workers(const std::vector<WorkerReport>& workers);

}  // namespace ocltune::cli
