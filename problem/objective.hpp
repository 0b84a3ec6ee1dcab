#pragma once

#include "ocltune/device/measurement.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/problem/trial.hpp"

namespace ocltune {

/// Throws Error for a command's metrics without a time. Such a trial's time is only how long the
/// command ran.
void require_time_among(const Scope& metrics);

/// What tuning minimises: the time, or the problem's own expression.
class Objective {
 public:
  /// Throws Error for a name that the objective of a kernel cannot see.
  Objective(const Problem& problem, Scope constants);

  double score(const Config& config, double time_ms, const Scope& metrics = {}) const;
  /// From the trial's time, or else its bound; 0 where that says nothing of the score.
  double score(const Trial& trial) const;
  std::vector<double> scores(const Config& config, const std::vector<Measurement>& runs) const;

 private:
  const Problem& problem_;
  Scope constants_;
};

}  // namespace ocltune
