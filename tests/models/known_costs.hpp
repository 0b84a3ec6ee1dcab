#pragma once

#include <cmath>
#include <functional>

#include "ocltune/models/cost_model.hpp"

namespace ocltune::testing {

using KnownCost = std::function<double(const Scope&)>;

/// Random rows, with a cost that varies by `noise` in its logarithm.
inline Dataset draw_rows(const std::vector<Variable>& variables, const KnownCost& cost,
                         std::size_t count, double noise = 0, std::uint64_t seed = 1) {
  Random random(seed);
  std::normal_distribution<double> normal;
  Dataset data{variables};
  while (data.rows.size() < count) {
    Dataset::Row& row = data.rows.emplace_back();
    Scope values;
    for (const Variable& variable : variables) {
      const std::size_t level = random() % variable.values.size();
      values[variable.name] = variable.values[level];
      row.point.push_back(variable.is_size ? variable.values[level].number()
                                           : static_cast<double>(level));
    }
    row.value = cost(values) * std::exp(noise * normal(random));
  }
  return data;
}

inline std::vector<Input> inputs_of(const Dataset& data) {
  std::vector<Input> inputs;
  for (const Dataset::Row& row : data.rows) inputs.push_back(row.point);
  return inputs;
}

struct Accuracy {
  double error = 0;
  double coverage = 0;
};

inline Accuracy accuracy_on(const CostModel& model, const Dataset& tests) {
  const std::vector<Estimate> estimates = model.predict(inputs_of(tests));
  const double share = 1 / static_cast<double>(estimates.size());
  Accuracy accuracy;
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    const double truth = tests.rows[i].value;
    accuracy.error += share * std::abs(estimates[i].cost / truth - 1);
    if (estimates[i].low <= truth && truth <= estimates[i].high) accuracy.coverage += share;
  }
  return accuracy;
}

}  // namespace ocltune::testing
