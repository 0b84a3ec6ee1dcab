#include "ocltune/kernels/probe/probe.hpp"

#include <algorithm>

#include "ocltune/kernels/probe/experiments.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune {
namespace {

using namespace probing;

constexpr const char* workload_name = "probe";

struct Experiment {
  std::string name;
  Scope (*measure)(const Gauge&);
  /// The resource whose ceiling it finds, and the figures that bear on that.
  std::optional<Resource> resource;
  std::vector<std::string> rates;
};

const std::vector<Experiment>& experiments() {
  static const std::vector<Experiment> all = {
      {"float arithmetic", measure_float_arithmetic, Resource::compute, {"float_gflops"}},
      {"double arithmetic", measure_double_arithmetic},
      {"global memory",
       measure_global_bandwidth,
       Resource::memory,
       {"global_read_gbs", "global_write_gbs", "global_update_gbs"}},
      {"local memory",
       measure_local_bandwidth,
       Resource::local_memory,
       {"local_read_gbs", "local_write_gbs"}},
      {"latencies", measure_latencies},
      {"launches", measure_launches},
      {"transfers", measure_transfers}};
  return all;
}

/// A configuration names an experiment, and a run's metrics are its figures.
class ProbeWorkload : public Workload {
 public:
  explicit ProbeWorkload(Session& session) : session_(session) {}

  void build(const Config& config) override { config_ = config; }
  void prepare() override {}
  Measurement run() override {
    const Stopwatch stopwatch;
    const auto index = static_cast<std::size_t>(config_.at("experiment").integer());
    Scope figures = experiments().at(index).measure(Gauge(session_, config_.at("brief").truth()));
    return {.time_ms = stopwatch.elapsed_ms(), .metrics = std::move(figures)};
  }
  /// The experiments check their own results.
  std::vector<Output> outputs() override { return {}; }

 private:
  Session& session_;
  Config config_;
};

/// What a read or write of four bytes costs a compute unit at full bandwidth, and times in cycles.
void add_costs(Scope& figures, const DeviceInfo& device) {
  const auto units = static_cast<double>(device.limit("max_compute_units"));
  const double clock_ghz = static_cast<double>(device.limit("max_clock_frequency")) / 1e3;
  for (const std::string memory : {"global_", "local_"}) {
    for (const std::string& cost : {memory + "read", memory + "write", memory + "latency"}) {
      if (const auto rate = figures.find(cost + "_gbs"); rate != figures.end()) {
        figures[cost + "_ns"] = 4 * units / rate->second.number();
      }
      if (const auto time = figures.find(cost + "_ns"); time != figures.end() && clock_ghz > 0) {
        figures[cost + "_cycles"] = time->second.number() * clock_ghz;
      }
    }
  }
}

ProbeResult run_experiments(PoolSettings settings, bool brief,
                            const std::function<bool(const Experiment&)>& is_wanted) {
  settings.workers = 1;
  // The caller's deadlines were meant for its own kernels.
  settings.timeouts = {.run_seconds = 20, .build_seconds = 60};
  WorkerPool pool({.origin = workload_name, .workload = workload_name}, settings);
  ProbeResult result{pool.device()};
  for (std::size_t index = 0; index < experiments().size(); ++index) {
    const Experiment& experiment = experiments()[index];
    if (!is_wanted(experiment)) continue;
    Reply reply = pool.ask(
        {.task = Request::Task::verify, .configs = {{{"experiment", index}, {"brief", brief}}}});
    if (reply.trial.status == Status::ok) {
      result.figures.merge(reply.rounds.at(0).at(0).metrics);
    } else {
      result.failures.push_back(experiment.name + ": " + reply.trial.detail);
    }
  }
  add_costs(result.figures, result.device);
  return result;
}

}  // namespace

WorkloadType probe_workload() {
  return {workload_name, [](const WorkloadContext& context) {
            return std::make_unique<ProbeWorkload>(*context.session);
          }};
}

ProbeResult probe_device(const PoolSettings& settings,
                         const std::function<void(const std::string&)>& on_experiment) {
  return run_experiments(settings, false, [&](const Experiment& experiment) {
    if (on_experiment) on_experiment(experiment.name);
    return true;
  });
}

ProbeResult probe_ceilings(const PoolSettings& settings, const std::vector<Resource>& wanted) {
  return run_experiments(settings, true, [&](const Experiment& experiment) {
    return experiment.resource && std::ranges::count(wanted, *experiment.resource) > 0;
  });
}

void store_figures(Store& store, const ProbeResult& result) {
  if (result.figures.empty()) return;
  store.transaction([&] {
    Scope figures = result.figures;
    figures.merge(store.limits(result.device).value_or(Scope{}));
    store.put_limits(result.device, figures);
  });
}

Rates ceilings_of(const Scope& figures) {
  Rates ceilings;
  for (const Experiment& experiment : experiments()) {
    for (const std::string& name : experiment.rates) {
      const auto rate = figures.find(name);
      if (rate == figures.end()) continue;
      std::optional<double>& ceiling = ceilings[experiment.resource.value()];
      ceiling = std::max(ceiling.value_or(0), rate->second.number());
    }
  }
  return ceilings;
}

}  // namespace ocltune
