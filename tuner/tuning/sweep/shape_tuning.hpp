#pragma once

#include <optional>
#include <vector>

#include "ocltune/tuner/tuning/search_phase.hpp"

namespace ocltune {

/// The problem at one of its shapes.
struct ShapeProblem {
  Problem problem;
  double weight = 1;
  /// Taken out of its plan.
  std::vector<Config> try_first;
};

/// In rising order of their sizes. Shapes that are given twice add their weights. Throws Error for
/// bad shapes, and for a problem or settings that cannot be swept.
std::vector<ShapeProblem> shape_problems(const Problem& problem, const TuneSettings& settings);

/// The product of the sizes, which stands for the memory and the time that they need.
double volume_of(const Scope& sizes);

/// What a sweep holds for each shape. Its trials are those of an ordinary tuning at these sizes.
struct ShapeTuning {
  /// The arguments outlive it.
  ShapeTuning(const ShapeProblem& shape, const TuneSettings& settings, Store& store,
              WorkerPool& whole, const Stopwatch& clock);

  const Scope& sizes() const { return problem.plan.sizes; }
  const Config& default_config() const { return baseline.default_config(); }
  /// Null where the default has failed.
  const Trial* working_default() const;
  /// Throws Error for a score that is not above zero, as shapes are compared by ratios.
  double score(const Trial& trial) const;
  /// On the inputs of the finals.
  Request request(Request::Task task, std::vector<Config> configs) const;

  const Problem& problem;
  double weight;
  const std::vector<Config>& try_first;
  TuneSettings baseline_settings;
  WorkerPool pool;
  Space space;
  TrialHistory history;
  /// Settles and measures the default, and repeats the trials that are due, but tries nothing new.
  SearchPhase baseline;
  std::optional<BestEntry> stored;
};

using ShapeTunings = std::vector<ShapeTuning*>;

}  // namespace ocltune
