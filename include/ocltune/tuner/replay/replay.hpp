#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ocltune/store/formats/recording.hpp"
#include "ocltune/tuner/loop/search_loop.hpp"

namespace ocltune {

/// For each row of a recording. Nothing for one that failed, or lacks a score.
using RowScores = std::vector<std::optional<Scores>>;

struct ReplaySettings {
  std::string strategy = "model";
  /// A time is simulated, from the rows' `cost_ms`.
  Budget budget;
  std::size_t repeats = 1;
  std::size_t batch = LoopSettings().batch;
  /// How many trials run at once.
  std::size_t slots = 1;
  /// The first repeat's; each further repeat adds one.
  std::uint64_t seed = 0;
  std::vector<Prior> priors;
  /// From score_rows(), for several objectives or a requirement.
  RowScores scores;
};

struct ReplayRun {
  /// The recording's rows, in the order asked for.
  std::vector<std::size_t> rows;
  double simulated_ms = 0;
  /// When each of the rows ended.
  std::vector<double> finished_ms;
};

/// Runs the search loop against recorded times, once a repeat.
/// Throws Error for a time budget where the recording has no costs.
std::vector<ReplayRun> replay(const Recording& recording, const ReplaySettings& settings);

/// Nothing if every row failed.
std::optional<double> optimum_ms(const Recording& recording);

/// The optimum's time over the best time among the first `trials` rows of a run, averaged over
/// the runs. A run that found nothing valid scores 0.
double mean_score(const Recording& recording, const std::vector<ReplayRun>& runs,
                  std::size_t trials);

/// The objectives and requirements see a row's parameters and metrics. Without an objective, the
/// row's own value is minimised. Throws Error for a name that no row has.
RowScores score_rows(const Recording& recording, const std::vector<std::string>& objectives,
                     const std::vector<std::string>& requirements);

/// Those of `rows` that meet the requirements and lie on their Pareto front, in the order of the
/// first objective.
std::vector<std::size_t> front_rows(const RowScores& scores, std::span<const std::size_t> rows);
/// The same of all rows.
std::vector<std::size_t> front_rows(const RowScores& scores);

/// What mean_score() is for one objective: the share of the true front's hypervolume that the first
/// `trials` rows of a run cover. The volume is of speeds, which are the scores' reciprocals.
double mean_coverage(const RowScores& scores, const std::vector<ReplayRun>& runs,
                     std::size_t trials);

/// The rows of `source` as trials in `space`, matched by parameter names and values.
/// A parameter that only `source` has is dropped; one that it lacks takes a random value;
/// a number that `space` does not list becomes the nearest that it does.
/// Throws Error if the two share no parameter.
Prior as_prior(const Recording& source, const Space& space);

}  // namespace ocltune
