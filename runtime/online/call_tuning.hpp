#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "ocltune/runtime/online/call_trial.hpp"
#include "ocltune/runtime/online/tuning_cache.hpp"
#include "ocltune/runtime/tuned.hpp"

namespace ocltune {

/// The configuration of a plan, without its defines.
Config config_of(const BoundPlan& plan);

/// The tuning of the calls that pass one set of names to one plan. Thread-safe.
class CallTuning {
 public:
  using PlanPointer = std::shared_ptr<const BoundPlan>;

  CallTuning(PlanPointer looked_up, std::span<const PassedBuffer> passed,
             const std::filesystem::path& cache_folder);

  /// Tries the next candidate, unless another thread or process is trying one, and returns the plan
  /// that this call should run.
  PlanPointer advance(cl_command_queue queue, std::span<const PassedBuffer> passed,
                      ProgramCache& programs);
  TuningState state() const;

 private:
  void open(std::span<const PassedBuffer> passed, const std::filesystem::path& cache_folder);
  void read_cache();
  std::optional<Config> next_candidate() const;
  void try_next(cl_command_queue queue, std::span<const PassedBuffer> passed,
                ProgramCache& programs);
  const PlanPointer& plan_with(const Config& config);
  /// Sets what calls run and are told. With a reason, the tuning ends for this process.
  void publish(const std::string& why_stopped = "");

  const PlanPointer looked_up_;
  /// Held by the one thread that may use the members up to the next mutex.
  std::mutex work_mutex_;
  PlanPointer default_;
  std::optional<Candidates> candidates_;
  std::optional<TuningCache> cache_;
  std::vector<OnlineTrial> trials_;
  std::map<Config, PlanPointer> plans_;
  std::size_t fruitless_calls_ = 0;
  bool is_exhausted_ = false;

  mutable std::mutex state_mutex_;
  PlanPointer current_;
  TuningState state_;
};

}  // namespace ocltune
