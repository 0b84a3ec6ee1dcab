#pragma once

#include <vector>

#include "ocltune/models/cost_model.hpp"

namespace ocltune {

/// A measured cost, and what the model predicts without having learnt from it.
struct HeldOutCost {
  double measured = 0;
  double predicted = 0;
};

struct TestedModel {
  FittedModel model;
  /// What the model's `error` was taken over.
  std::vector<HeldOutCost> held_out;
};

/// As fit_cost_model().
TestedModel fit_and_test(Dataset data, std::uint64_t seed = 0);

}  // namespace ocltune
