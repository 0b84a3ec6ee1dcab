#pragma once

#include <optional>
#include <set>
#include <string>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Of a time budget, the rest is left for a front's finals, which verify many configurations.
constexpr double front_search_share = 0.7;

/// The part of a tuning run before the finals: it settles the default, and fills the history.
class SearchPhase {
 public:
  SearchPhase(const Problem& problem, const TuneSettings& settings, const Space& space,
              Store& store, WorkerPool& pool, TrialHistory& history, const Stopwatch& clock);

  /// `stored_best` is measured early, if the history lacks it. These throw Cancelled.
  void run(const std::optional<Config>& stored_best);
  /// Measures the trials whose limit has risen since they were cut. False if there are none.
  bool repeat_due_trials();
  void report(Progress::Phase phase, const Trial* latest = nullptr) const;

  const Budget& budget() const { return budget_; }
  const SearchSettings& hints() const { return launch_hints_; }
  const Config& default_config() const { return default_; }
  TuneEnd end() const { return end_; }
  std::string common_cause() const { return early_failures_.common_cause().value_or(""); }

 private:
  void find_default();
  void search();
  LoopSettings loop_settings();
  bool take(const Trial& trial);
  std::vector<Config> due_again() const;
  bool is_time_for_finals(const Trial& latest) const;
  void pass_on_news(Strategy& strategy);

  const Problem& problem_;
  const TuneSettings& settings_;
  const Space& space_;
  Store& store_;
  WorkerPool& pool_;
  TrialHistory& history_;
  const Stopwatch& clock_;
  Config default_;
  Budget budget_;
  SearchSettings launch_hints_;
  std::optional<std::size_t> planned_;
  std::optional<Config> stored_best_;
  TuneEnd end_ = TuneEnd::budget_spent;
  /// Only repeats may still be measured.
  bool is_over_ = false;
  /// How many trials the other kinds of device had when the strategy last heard of them.
  std::size_t trials_heard_of_ = 0;
  EarlyFailures early_failures_;
  std::set<Config> timed_out_again_;
};

}  // namespace ocltune
