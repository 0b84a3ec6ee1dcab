#include "ocltune/cli/worker_summary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ocltune::cli {

JsonOutput workers_json(const std::vector<WorkerReport>& workers) {
  JsonOutput list = JsonOutput::array();
  for (const WorkerReport& worker : workers) {
    JsonOutput json;
    json.set("name", worker.name).set("default_ms", worker.default_ms).set("trials", worker.trials);
    list.push(json.set("outlier", worker.outlier).set("lost", worker.lost));
  }
  return list;
}

void print_workers(const std::vector<WorkerReport>& workers) {
  if (workers.size() < 2) return;
  const auto lost = std::ranges::count(workers, true, &WorkerReport::lost);
  fmt::print("Workers   {}{}\n", workers.size(), lost > 0 ? fmt::format(", {} lost", lost) : "");
  for (const WorkerReport& worker : workers) {
    if (worker.outlier) fmt::print("  set aside {}: {}\n", worker.name, *worker.outlier);
  }
}

}  // namespace ocltune::cli
