#pragma once

#include <span>
#include <vector>

#include "ocltune/models/features.hpp"
#include "ocltune/models/gaussian_process.hpp"
#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Learns which points meet the requirements, from a Gaussian process for each of their conditions.
class RequirementModel {
 public:
  RequirementModel(const Space& space, const SearchSettings& settings)
      : encoder_(space.parameters(), settings.work_group_size) {}

  void fit(std::span<const std::pair<Point, Scores>> trials);
  /// For each point, the chance that it meets them all.
  std::vector<double> chances(const std::vector<Point>& points) const;

 private:
  struct Condition {
    Hyperparameters hyperparameters;
    GaussianProcess model;
    /// Where the condition stops holding, in the model's units.
    double limit;
  };

  FeatureEncoder encoder_;
  std::vector<Condition> conditions_;
};

}  // namespace ocltune
