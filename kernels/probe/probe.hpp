#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/models/roofline.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// For serve_if_worker(). Probes run in a worker, so a driver that crashes or hangs harms no
/// caller.
WorkloadType probe_workload();

struct ProbeResult {
  DeviceInfo device;
  /// By the names that docs/comparing.md lists.
  Scope figures;
  /// Each experiment that gave nothing, with the cause.
  std::vector<std::string> failures;
};

/// Runs every experiment. `on_experiment` hears of each before it starts.
ProbeResult probe_device(const PoolSettings& settings,
                         const std::function<void(const std::string&)>& on_experiment = {});

/// Measures only the ceilings of these resources, with fewer repeats.
ProbeResult probe_ceilings(const PoolSettings& settings, const std::vector<Resource>& wanted);

/// Lays the figures over the device's stored ones.
void store_figures(Store& store, const ProbeResult& result);

/// For each resource, the highest rate among the figures.
Rates ceilings_of(const Scope& figures);

}  // namespace ocltune
