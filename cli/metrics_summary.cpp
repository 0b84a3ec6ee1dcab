#include "ocltune/cli/metrics_summary.hpp"

#include <fmt/format.h>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/stored_type.hpp"

namespace ocltune::cli {
namespace {

/// 0 where the problem does not describe its buffers.
std::size_t buffer_bytes(const BestEntry& best) {
  const Scope scope =
      full_scope(best.plan.space, constants_of(best.plan.sizes, best.device), best.config);
  std::size_t total = 0;
  for (PlanBuffer buffer : best.plan.buffers) {
    buffer.type = stored_type(buffer, scope);
    total += bytes_of(buffer, region_of(buffer, scope));
  }
  return total;
}

}  // namespace

void print_kernel_metrics(const Problem& problem, const TuneResult& result) {
  if (!problem.traits.uses_device) return;
  std::string metrics;
  for (const auto& [name, value] : result.best_metrics) {
    if (!is_kernel_metric(name)) continue;
    metrics += fmt::format(
        " {}={}", name, value.is_integer() ? value.text() : fmt::format("{:.4g}", value.number()));
  }
  if (!metrics.empty()) fmt::print("Metrics  {}\n", metrics);
  if (problem.cold_cache) return fmt::print("Caches    were emptied before each run\n");
  const std::size_t bytes = buffer_bytes(*result.best);
  // The key belongs to a problem file.
  if (problem.file.empty() || bytes == 0 || bytes > result.device.limit("global_mem_cache_size")) {
    return;
  }
  fmt::print(
      "Caches    hold all buffers, so the times are warm; \"cache\": \"cold\" empties them before "
      "each run\n");
}

}  // namespace ocltune::cli
