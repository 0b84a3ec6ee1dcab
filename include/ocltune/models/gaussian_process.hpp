#pragma once

#include <memory>
#include <vector>

#include "ocltune/models/feature_matrix.hpp"

namespace ocltune {

/// What a regression learns from. Targets should have a mean near 0 and a variance near 1.
struct TrainingSet {
  std::vector<Feature> features;
  FeatureMatrix rows;
  std::vector<double> targets;
};

/// Two rows at distance d = sqrt(sum of weight * difference^2) covary by signal * matern32(d),
/// plus an unknown constant and the features' linear trends.
struct Hyperparameters {
  std::vector<double> weights;
  double signal_variance = 1;
  double noise_variance = 0.02;
  /// Unless empty, the weights of a second such term, which starts out far smoother. One term can
  /// then follow the broad shape, and the other the detail.
  std::vector<double> broad_weights;
  double broad_variance = 0;
};

/// What is believed before any data.
Hyperparameters prior_hyperparameters(const std::vector<Feature>& features, bool broad = false);

/// Up to `steps` L-BFGS steps from `start` on the marginal likelihood, with log-normal priors
/// around prior_hyperparameters. `prior_spread` is their deviation, in natural logarithms.
/// A step costs about rows^3 operations.
Hyperparameters fit_hyperparameters(const TrainingSet& data, const Hyperparameters& start,
                                    int steps, double prior_spread = 1.5);

struct Prediction {
  double mean = 0;
  /// Of the true value: a measurement's variance is greater by the noise variance.
  double variance = 0;
};

/// Gaussian-process regression. Immutable and cheap to copy.
class GaussianProcess {
 public:
  /// Without rows it predicts the features' expected trends.
  GaussianProcess(const TrainingSet& data, const Hyperparameters& hyperparameters);

  std::vector<Prediction> predict(const FeatureMatrix& rows) const;
  /// Linear in the training rows, where `predict` is quadratic.
  std::vector<double> predict_means(const FeatureMatrix& rows) const;
  /// For each training row, what the others predict for it.
  std::vector<Prediction> leave_one_out() const;
  /// The covariance of the true values at `rows`, a square matrix stored row by row.
  std::vector<float> joint_covariance(const FeatureMatrix& rows) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

}  // namespace ocltune
