#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>

#include "ocltune/runtime/online/call_tuning.hpp"

namespace ocltune {

/// Finishes the tuning of an application's plans during their first calls. Thread-safe.
class OnlineTuner {
 public:
  using PlanPointer = std::shared_ptr<const BoundPlan>;

  explicit OnlineTuner(std::filesystem::path cache_folder)
      : cache_folder_(std::move(cache_folder)) {}

  /// False where the look-up has found what was tuned on this very device and driver.
  static bool is_needed(const BoundPlan& plan);

  /// The plan that a call of `looked_up` should run. It takes the same buffers.
  PlanPointer choose(const PlanPointer& looked_up, cl_command_queue queue,
                     std::span<const PassedBuffer> passed);
  /// After the plan's latest call.
  TuningState state(const BoundPlan& looked_up);

 private:
  struct Calls {
    /// By which of the buffers are passed.
    std::map<std::vector<bool>, std::shared_ptr<CallTuning>> tunings;
    std::shared_ptr<CallTuning> latest;
  };

  const std::filesystem::path cache_folder_;
  /// Apart from the application's, so that no trial changes their program-scope variables.
  ProgramCache programs_;
  std::mutex mutex_;
  /// A tuning holds its plan, so no other plan can get the address.
  std::map<const BoundPlan*, Calls> plans_;
};

}  // namespace ocltune
