#pragma once

#include "ocltune/models/cost_features.hpp"
#include "ocltune/models/trees.hpp"

namespace ocltune {

/// Tells configurations that resemble those that failed.
class FailureModel {
 public:
  explicit FailureModel(const Dataset& data);
  /// From 0 to 1 for each input.
  std::vector<double> chances(const std::vector<Input>& inputs) const;

 private:
  CostFeatures features_;
  std::vector<Tree> trees_;
};

}  // namespace ocltune
