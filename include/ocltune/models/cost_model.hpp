#pragma once

#include <optional>
#include <vector>

#include "ocltune/models/cost_features.hpp"
#include "ocltune/models/gaussian_process.hpp"
#include "ocltune/models/network.hpp"
#include "ocltune/models/size_trend.hpp"
#include "ocltune/models/trees.hpp"

namespace ocltune {

/// A cost, and an interval that should hold nine of ten measurements.
struct Estimate {
  double cost = 0;
  double low = 0;
  double high = 0;
};

/// A power of the cost, standardised: between the logarithm, which spends a smooth model on the
/// slow tail, and the speed, which cannot tell slow from slower. Both sides are logarithms of
/// costs.
struct Warp {
  double origin = 0;
  double mean = 0;
  double deviation = 1;
  /// The slowest that `undo` gives, as the power has a pole.
  double ceiling = 0;

  static Warp for_logs(const std::vector<double>& logs);
  double apply(double logarithm) const;
  double undo(double target) const;
  /// The derivative of `undo`, at what gives this logarithm.
  double stretch(double logarithm) const;
};

/// All that a fit learns, as plain data. The size trend is taken out of the costs' logarithms
/// first. A Gaussian process guesses the rest, and trees that see its guess refine it.
struct FittedModel {
  Dataset data;
  LogScale scale;
  SizeTrend trend;

  Warp warp;
  std::vector<Combination> process_combinations;
  Hyperparameters hyperparameters;
  std::vector<Input> process_inputs;
  std::vector<double> process_targets;

  /// Unless it is empty, it guesses in the place of the process, from the same features.
  Network network;

  std::vector<Combination> tree_combinations;
  /// Boosted trees add up to the guess's error. A forest's trees each predict the whole.
  bool is_boosted = false;
  std::vector<Tree> trees;
  /// How much the guess counts beside a forest's vote.
  double guess_share = 0;

  /// The interval's ends, in units of a prediction's own doubt.
  double low_factor = 0;
  double high_factor = 0;
  /// The mean relative error on rows that were held out; unset where there were too few.
  std::optional<double> error;
};

/// Throws Error if no row has a cost.
FittedModel fit_cost_model(Dataset data, std::uint64_t seed = 0);

/// A logarithm without the size trend, and its rough deviation.
struct Belief {
  double logarithm = 0;
  double doubt = 0;
};

/// What the Gaussian process believes, given its prediction of the warped target.
Belief process_belief(const FittedModel& model, const Prediction& prediction);
/// Joins that with what a forest's trees predict.
Belief with_votes(const FittedModel& model, const Belief& guess, std::vector<double> votes);

class CostModel {
 public:
  explicit CostModel(FittedModel fitted);

  const FittedModel& fitted() const { return fitted_; }
  const std::vector<Variable>& variables() const { return fitted_.data.variables; }

  std::vector<Estimate> predict(const std::vector<Input>& inputs) const;
  /// The same costs, on the model's LogScale and without intervals, several times faster.
  std::vector<double> predict_logs(const std::vector<Input>& inputs) const;
  /// How the Gaussian process's errors at these inputs go together: a square matrix, row by row.
  std::vector<float> process_covariance(const std::vector<Input>& inputs) const {
    return process_.joint_covariance(process_features_.encode(inputs));
  }

 private:
  std::vector<Belief> beliefs(const std::vector<Input>& inputs, bool with_doubt) const;

  FittedModel fitted_;
  CostFeatures process_features_;
  CostFeatures tree_features_;
  GaussianProcess process_;
  SizeDoubt size_doubt_;
};

}  // namespace ocltune
