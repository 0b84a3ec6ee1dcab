#pragma once

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/tuner/loop/runner.hpp"
#include "ocltune/tuner/tuning/batch_plan.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"

namespace ocltune {

/// Throws Error where a reply shows a mistake in the problem, not a bad candidate.
void refuse_faulty_problem(const Problem& problem, const Config& default_config,
                           const Reply& reply);

/// New inputs cannot keep a configuration from building or starting. If the default, which worked
/// before, no longer does either, every good trial would be overwritten in turn: this throws
/// DeviceLost then. The pool must be idle.
void refuse_to_blame_for_the_machine(WorkerPool& pool, const Trial& trial,
                                     const Request& verify_default);

/// Measures configurations in the pool's workers. No trial is handed over before the default's.
class PoolRunner : public Runner {
 public:
  PoolRunner(const Problem& problem, WorkerPool& pool, TrialHistory& history, Config default_config,
             bool cut_short, const Stopwatch& clock);

  std::size_t slots() const override { return pool_.size(); }
  std::size_t choose(const std::vector<Config>& waiting) override;
  void submit(const Config& config) override;
  /// After the failure of a default that the problem does not state, the rest are dropped:
  /// their reference depended on it.
  std::optional<Trial> next_finished() override;
  bool gains_slot() override { return !dropped_ && pool_.gains_worker(); }
  std::vector<Config> take_doubted() override { return history_.withdraw_doubted(); }
  double elapsed_ms() const override { return clock_.elapsed_ms(); }

 private:
  const Problem& problem_;
  WorkerPool& pool_;
  TrialHistory& history_;
  Config default_config_;
  bool cut_short_;
  const Stopwatch& clock_;
  bool dropped_ = false;
  bool may_batch_;
  BatchPlan batches_;
};

}  // namespace ocltune
