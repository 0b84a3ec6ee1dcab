#pragma once

#include <span>
#include <vector>

#include "ocltune/device/measurement.hpp"
#include "ocltune/models/scores.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/problem/trial.hpp"

namespace ocltune {

/// What tuning minimises: the time, or the problem's own expression. It scores what was measured,
/// and never changes a trial's status. Of several objectives, `score` gives the first.
class Objective {
 public:
  /// Throws Error for a name that the objective of a kernel cannot see.
  Objective(const Problem& problem, Scope constants);

  /// Infinite where the objective has no finite value, as after a division by zero.
  double score(const Config& config, double time_ms, const Scope& metrics = {}) const;
  /// From the trial's time, or else its bound; 0 where that says nothing of the score.
  double score(const Trial& trial) const;
  std::vector<double> scores(const Config& config, const std::vector<Measurement>& runs) const;

  /// Under every objective and requirement. Nothing unless it is `ok`, and each has a value for it.
  std::optional<Scores> all_scores(const Trial& trial) const;
  /// True where there are none.
  bool meets_requirements(const Trial& trial) const;

  /// Throws Error if some trials are `ok`, but none has the metrics that the objective needs.
  void require_metrics(std::span<const Trial> trials) const;
  /// Throws Error, with the reason, if some trials are `ok`, but none has a finite score.
  void require_score(std::span<const Trial> trials) const;

 private:
  Scope scope_of(const Config& config, double time_ms, const Scope& metrics) const;
  /// Throws Error where there is no finite value.
  double evaluate(const Config& config, double time_ms, const Scope& metrics) const;
  double value_of(const Expression& objective, const Config& config, const Scope& scope) const;
  Scores evaluate_all(const Trial& trial) const;
  void check_names(const std::vector<std::string>& visible) const;
  void require_names(const Trial& trial) const;

  const Problem& problem_;
  Scope constants_;
};

}  // namespace ocltune
