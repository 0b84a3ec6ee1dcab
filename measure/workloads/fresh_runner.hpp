#pragma once

#include <optional>
#include <vector>

#include "ocltune/device/poison.hpp"
#include "ocltune/measure/workloads/buffer_set.hpp"
#include "ocltune/measure/workloads/step_runner.hpp"

namespace ocltune {

/// Runs a list of steps so that no run finds anything that an earlier one has left, in buffers or
/// in program-scope variables.
class FreshRunner {
 public:
  /// Throws as StepRunner does. `steps` and `context` outlive it.
  FreshRunner(const std::vector<Step>& steps, const Scope& scope, const WorkloadContext& context);

  const StepRunner& steps() const { return *runner_; }
  /// After turn 0, local memory is poisoned too, which spoils the time.
  Measurement run(BufferSet& buffers, std::size_t poison_turn);
  /// For a power meter. The runs follow one another without a pause, unless one needs to start
  /// afresh. The buffers must have had a run of this configuration.
  void run_repeatedly(BufferSet& buffers, std::size_t count);
  /// The buffer that an output's name referred to when the last run ended.
  KernelBuffer& holder(BufferSet& buffers, const std::string& name) const {
    return buffers.at(runner_->final_names().resolve(name));
  }

 private:
  const std::vector<Step>& steps_;
  Scope scope_;
  const WorkloadContext& context_;
  bool has_program_variables_;
  std::vector<Step> renewed_steps_;
  std::optional<StepRunner> runner_;
  std::optional<LocalMemoryPoison> local_poison_;
};

}  // namespace ocltune
