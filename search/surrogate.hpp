#pragma once

#include <optional>

#include "ocltune/search/preferences.hpp"
#include "ocltune/search/transfer.hpp"

namespace ocltune {

/// An untested point, as the model sees it.
struct Candidate {
  Point point;
  double mean = 0;
  double variance = 0;
  /// How many standard deviations above its mean it is given credit for.
  double optimism = 0;

  double score() const;
};

/// The model of merit: a Gaussian process over a point's features, with a linear trend along
/// what other kernels preferred and along each prior's prediction. The trials correct the slopes,
/// so bad advice fades.
class Surrogate {
 public:
  Surrogate(const Space& space, const SearchSettings& settings);

  void replace_priors(const std::vector<Prior>& priors, const Space& space);
  /// `trials` are ordered best first. Call it before anything below.
  void fit(const std::vector<Observation>& trials);
  std::vector<Candidate> predict(std::vector<Point> points) const;
  /// Between the points' merits, row by row.
  std::vector<float> covariance(const std::vector<Point>& points) const;
  /// The merits of the trials that it was last fitted to.
  const std::vector<double>& targets() const { return targets_; }
  double noise_variance() const { return hyperparameters_.noise_variance; }

  const Expectation& expectation() const { return expectation_; }
  const std::vector<PriorModel>& priors() const { return priors_; }
  const std::vector<const PriorModel*>& priors_in_use() const { return priors_in_use_; }

 private:
  FeatureMatrix encode(const std::vector<Point>& points) const;
  /// Appends the expected trends and the priors' predictions to each encoded row.
  FeatureMatrix with_advice(const FeatureMatrix& encoded, const std::vector<Point>& points) const;
  std::vector<Feature> features_with_advice() const;
  /// Trials of this very kernel say more than those of other kernels.
  double trust_in_preferences() const { return priors_in_use_.empty() ? 1 : 0.4; }
  /// For a point that is sure to work, whose trends are these.
  double optimism(std::span<const float> trends) const;

  FeatureEncoder encoder_;
  Expectation expectation_;
  std::vector<PriorModel> priors_;
  std::vector<const PriorModel*> priors_in_use_;
  std::vector<double> targets_;
  Hyperparameters hyperparameters_;
  std::optional<GaussianProcess> model_;
  /// Of the chance that a trial fails, once one has.
  std::optional<GaussianProcess> failure_model_;
  /// Of the logarithm of a trial's cost over the typical one, under a time budget.
  std::optional<GaussianProcess> cost_model_;
  bool weigh_cost_;
  bool is_vast_;
  std::size_t trial_count_ = 0;
};

}  // namespace ocltune
