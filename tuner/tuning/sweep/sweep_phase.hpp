#pragma once

#include <deque>
#include <map>

#include "ocltune/search/sweep.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"

namespace ocltune {

/// The part of a sweep before the finals: one search, whose trials go into the shapes' histories.
class SweepPhase {
 public:
  /// Each shape's default has been settled. `settings.budget` is the one to keep to.
  SweepPhase(const ShapeTunings& shapes, const TuneSettings& settings, WorkerPool& pool,
             const Stopwatch& clock);

  /// These two throw Cancelled.
  TuneEnd run();
  /// Measures the trials whose limit has risen, or whose worker has proved an outlier.
  void repeat_due_trials();
  void report(Progress::Phase phase, const Trial* latest = nullptr) const;

  SweepSearch& search() { return search_; }
  /// As the settings say, or fewer where a time budget cannot pay for checking them all.
  std::size_t most_configs() const;
  /// What the further checks of that many are expected to take.
  double kept_checks_ms() const;
  std::string common_cause() const { return early_failures_.common_cause().value_or(""); }

 private:
  void tell(std::size_t shape, const Trial& trial);
  void tell_all(std::size_t shape);
  double config_checks_ms() const;
  double finals_ms() const;
  double spent_share() const;
  std::optional<SweepPick> next_pick();
  void take(const Reply& reply);
  void follow_up(const Trial& trial);

  const ShapeTunings& shapes_;
  const TuneSettings& settings_;
  WorkerPool& pool_;
  const Stopwatch& clock_;
  SweepSearch search_;
  std::deque<PoolRunner> runners_;
  std::deque<SweepPick> asked_;
  std::vector<Trial> trials_;
  /// What each configuration's first trial took beside its runs.
  std::map<Config, double> build_ms_;
  std::size_t in_flight_ = 0;
  bool has_success_ = false;
  EarlyFailures early_failures_;
  std::optional<TuneEnd> end_;
};

/// Those of all shapes, without the default's, which every shape needs whatever the budget.
std::vector<Trial> candidate_trials(const ShapeTunings& shapes);

}  // namespace ocltune
