#pragma once

#include <optional>
#include <vector>

#include "ocltune/models/gaussian_process.hpp"
#include "ocltune/models/observation.hpp"
#include "ocltune/models/trees.hpp"
#include "ocltune/search/sweep/sweep_features.hpp"

namespace ocltune {

/// A trial that was cut short counts with its bound, which is far from the best.
inline bool has_speed(const Observation& trial) { return trial.has_cost() && trial.value > 0; }

struct SpeedEstimate {
  double mean = 0;
  double deviation = 0;
};

/// Predicts a configuration's speed at any shape, as a share of the best speed there. A forest
/// follows the sharp steps where tiles stop fitting, and a Gaussian process knows what is untried.
class SweepModel {
 public:
  SweepModel(const std::vector<Parameter>& parameters, std::vector<Extents> shapes);

  /// `trials` holds a list for each shape, and at least one trial must have a time.
  void fit(const std::vector<std::vector<Observation>>& trials, std::uint64_t seed);
  bool has_fit() const { return process_.has_value(); }
  /// `process_share` is the Gaussian process's weight in the estimate.
  std::vector<SpeedEstimate> predict(const std::vector<Point>& points, const Extents& extents,
                                     double process_share) const;
  /// On the scale of the predictions. A failure has a speed of 0.
  double speed_of(std::size_t shape, const Observation& trial) const;

 private:
  void estimate_best_times(const std::vector<std::vector<Observation>>& trials);

  SweepFeatures features_;
  std::vector<Extents> shapes_;
  std::vector<double> best_times_;
  std::vector<Tree> forest_;
  Hyperparameters hyperparameters_;
  std::optional<GaussianProcess> process_;
  double speed_mean_ = 0;
  double speed_deviation_ = 1;
};

}  // namespace ocltune
