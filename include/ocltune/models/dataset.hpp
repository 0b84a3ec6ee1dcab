#pragma once

#include <string>
#include <vector>

#include "ocltune/models/observation.hpp"

namespace ocltune {

/// What a cost depends on: a parameter, or a size, which may also take values that are not listed.
struct Variable {
  std::string name;
  std::vector<Value> values;
  /// Its values are numbers above zero.
  bool is_size = false;
};

/// For each variable, the level of a parameter or the value of a size.
using Input = std::vector<double>;

/// What a cost model learns from.
struct Dataset {
  using Row = ObservationAt<Input>;

  std::vector<Variable> variables;
  std::vector<Row> rows;
};

/// Of a space without sizes.
Dataset dataset_of(const std::vector<Parameter>& parameters,
                   const std::vector<Observation>& observations);

/// What an entry of an Input stands for.
Value value_of(const Variable& variable, double entry);

/// Takes costs to a scale on which equal ratios are equal steps.
struct LogScale {
  /// Zero for times. It lifts an objective that reaches zero or below.
  double offset = 0;

  static LogScale for_costs(const Dataset& data);
  double to_log(double cost) const;
  double to_cost(double logarithm) const;
};

/// Interpolates between neighbours. `values` must not be empty.
double quantile(std::vector<double> values, double share);
/// 0 for no values.
double mean_of(const std::vector<double>& values);
double variance_of(const std::vector<double>& values);

}  // namespace ocltune
