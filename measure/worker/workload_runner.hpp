#pragma once

#include <map>
#include <memory>
#include <optional>

#include "ocltune/measure/worker/batch_builder.hpp"
#include "ocltune/measure/worker/coordinator_link.hpp"
#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

class Instruments;

/// Keeps a prepared workload for each set of sizes, and takes configurations through their stages.
class WorkloadRunner {
 public:
  /// `session` and `instruments` are null where the problem needs no device.
  WorkloadRunner(const Setup& setup, DeviceInfo device, WorkloadType type, Session* session,
                 Instruments* instruments, CoordinatorLink& link);

  Scope constants_at(const Scope& sizes) const { return constants_of(sizes, device_); }

  /// Built for `config`, with the inputs that the request's seed gives.
  Workload& ready(const Request& request, const Config& config, const Scope& sizes);
  /// As BatchBuilder::take_correction_ms.
  double take_build_correction_ms() { return batches_ ? batches_->take_correction_ms() : 0; }
  /// These throw Failure.
  Measurement run(Workload& workload);
  /// One whose time counts. A GPU is warmed up for it, and it is repeated if it was throttled.
  Measurement timed_run(Workload& workload);
  /// Those of the last run, with the ones that the problem wants. This may take further runs.
  Scope metrics(Workload& workload, const Measurement& run);
  Measurement checked_run(Workload& workload, std::size_t poison_turn = 0);
  void check_memory(Workload& workload);
  /// Of the last run, which must have started afresh.
  void check_outputs(Workload& workload);
  /// Further checked runs, one with each other kind of poison, if they cost next to nothing.
  void vary_poison_if_cheap(Workload& workload, const Measurement& run);

  /// Frees the memory of sizes that will not come again.
  void forget(const Scope& sizes) { instances_.erase(sizes); }

 private:
  struct Instance {
    std::unique_ptr<Workload> workload;
    std::uint64_t seed = 0;
    Config default_config;
    bool prepared = false;
    /// What has been measured on these inputs.
    std::map<Config, Scope> metrics;
  };

  bool lacks_error() const;
  void note_error(Workload& workload);

  const Problem& problem_;
  /// As expressions see it.
  DeviceInfo device_;
  WorkloadType type_;
  Session* session_;
  Instruments* instruments_;
  CoordinatorLink& link_;
  /// Unset where the problem needs no device.
  std::optional<BatchBuilder> batches_;
  std::map<Scope, Instance> instances_;
  /// Of the configuration that was made ready last. Null if no metric is wanted.
  Scope* metrics_ = nullptr;
};

}  // namespace ocltune
