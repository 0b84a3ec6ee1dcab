#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/device/cache_eviction.hpp"
#include "ocltune/device/sensors/steady_clock.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/measure/worker/coordinator_link.hpp"

namespace ocltune {

/// What a worker has on its device beside the timer: the meters for the metrics that the problem
/// wants, the eviction for cold caches, and the watch on a GPU's clock.
class Instruments {
 public:
  /// Throws Error for a metric that is unknown, or that cannot be measured here.
  /// `session` and `link` outlive it.
  Instruments(const Problem& problem, const Device& device, Session& session,
              CoordinatorLink& link);
  Instruments(const Instruments&) = delete;
  Instruments& operator=(const Instruments&) = delete;

  bool has_metrics() const { return !wanted_.empty(); }
  bool wants(const std::string& metric) const { return wanted_.contains(metric); }

  /// Calls `run` until a GPU's clock is steady, and gives the last run.
  Measurement steady_run(const std::function<Measurement()>& run);

  /// Adds what `known` lacks of the configuration that made `run`, the last run. What an objective
  /// reads is measured anew, so that a race sees its noise. It may run the workload again.
  void measure(Workload& workload, const Measurement& run, Scope& known);
  /// Stops the tuning, as the candidate is not to blame.
  [[noreturn]] void give_up(const std::string& reason);

 private:
  void before_launch(const cl::Kernel& kernel, bool starts_run);
  double power_w(Workload& workload);
  double compile_ms();

  cl::Device device_;
  CoordinatorLink& link_;
  std::set<std::string> wanted_;
  std::set<std::string> minimised_;
  std::optional<PowerMeter> meter_;
  std::optional<CacheEviction> eviction_;
  Clock time_;
  std::optional<SteadyClock> clock_;
  /// Those of the last run, each once.
  std::vector<cl::Kernel> kernels_;
};

/// A configuration's metrics for a run that took `time_ms`. Its energy is its power over that time.
Scope with_time(Scope metrics, double time_ms);

}  // namespace ocltune
