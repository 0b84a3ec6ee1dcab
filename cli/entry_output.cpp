#include "ocltune/cli/entry_output.hpp"

#include "ocltune/cli/tune_summary.hpp"

namespace ocltune::cli {

JsonOutput entry_json(const BestEntry& entry) {
  JsonOutput json;
  json.set("problem", entry.plan.name).set("source_hash", entry.source_hash);
  json.set("objective", entry.objective.empty() ? "time_ms" : entry.objective);
  json.set("device", entry.device.name).set("driver", entry.device.driver);
  json.set("sizes", entry.plan.sizes).set("config", entry.config).set("time_ms", entry.time_ms);
  json.set("speedup", entry.speedup ? speedup_json(*entry.speedup) : nullptr);
  return json.set("checked_sizes", entry.checked_sizes).set("measured_at", entry.measured_at);
}

}  // namespace ocltune::cli
