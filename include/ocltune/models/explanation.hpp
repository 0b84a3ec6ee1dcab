#pragma once

#include <string>
#include <vector>

#include "ocltune/models/cost_model.hpp"

namespace ocltune {

/// What the model predicts for the measured configurations, if all are given one value.
struct Effect {
  Value value;
  /// The geometric mean.
  double cost = 0;
};

/// Shares are of the variance of the cost's logarithm, over the measured configurations.
struct Importance {
  std::string name;
  /// With all its interactions (Sobol's total index), so that shares may add up to more than 1.
  double share = 0;
  /// Its average effect alone.
  double own_share = 0;
  std::vector<Effect> effects;
};

/// Beyond what the two do apart.
struct Interaction {
  std::string first;
  std::string second;
  double share = 0;
};

struct CostRule {
  /// Empty where it holds for every row.
  std::string condition;
  std::size_t rows = 0;
  /// The 10th, 50th and 90th percentile of their measured costs.
  Estimate costs;
};

/// Each list has its most important first; the rules, their cheapest.
struct Explanation {
  std::vector<Importance> importances;
  std::vector<Interaction> interactions;
  std::vector<CostRule> rules;
};

Explanation explain(const CostModel& model, std::uint64_t seed = 0);
/// Its first part alone, which takes a fraction of the time.
std::vector<Importance> importances_of(const CostModel& model, std::uint64_t seed = 0);

struct FailureRule {
  std::string condition;
  std::size_t rows = 0;
  std::size_t failed = 0;
  Status commonest = Status::ok;
};

/// Conditions under which clearly more rows fail than elsewhere, the surest first. Where failures
/// follow no value, there is one rule with an empty condition; where none fails, no rule.
std::vector<FailureRule> explain_failures(const Dataset& data);

}  // namespace ocltune
