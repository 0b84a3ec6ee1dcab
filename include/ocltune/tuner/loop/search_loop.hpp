#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "ocltune/search/strategy.hpp"
#include "ocltune/tuner/loop/runner.hpp"

namespace ocltune {

/// Unset parts do not limit.
struct Budget {
  /// Counts known trials too, so that the same command resumes.
  std::optional<std::size_t> trials;
  std::optional<double> seconds;
  /// Ends the search once this many trials in a row have not gained 1 %, but not before
  /// `fewest_automatic_trials`.
  std::optional<std::size_t> patience;
};

constexpr std::size_t fewest_automatic_trials = 40;

/// Goes on until more trials are unlikely to gain 1 %.
Budget automatic_budget(const Space& space);
/// For a search that is after more than one best value, and so cannot tell when it is done.
Budget usual_fixed_budget(const Space& space);

/// The quantity to minimise, for a trial that has a time or a bound.
using Score = std::function<double(const Trial&)>;
double time_or_bound_ms(const Trial& trial);

/// Nothing for a configuration outside the space.
std::optional<Observation> observe(const Space& space, const Trial& trial,
                                   const Score& score = time_or_bound_ms);

struct LoopSettings {
  Budget budget;
  /// How many configurations to ask for between refits. With 0, batches grow with the trials.
  std::size_t batch = 0;
  /// Trials that need no measuring.
  std::vector<Trial> known;
  /// Measured before anything else, whatever the budget: the default, and trials to repeat.
  std::vector<Config> first;
  Score score = time_or_bound_ms;
  /// Gets each new trial as it finishes. Returning false starts no more.
  std::function<bool(const Trial&)> on_trial;
  /// Set under several objectives or a requirement. Nothing for a trial that lacks a score.
  std::function<std::optional<Scores>(const Trial&)> scores;
};

enum class StopReason { budget_spent, space_exhausted, caller_stopped, interrupted };

/// Asks, submits and tells. A free slot never waits for the rest of its batch.
StopReason run_search(const Space& space, Strategy& strategy, Runner& runner,
                      const LoopSettings& settings);

}  // namespace ocltune
