#include "ocltune/models/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {

Dataset dataset_of(const std::vector<Parameter>& parameters,
                   const std::vector<Observation>& observations) {
  Dataset data;
  for (const auto& [name, values] : parameters) data.variables.push_back({name, values});
  for (const Observation& seen : observations) {
    data.rows.push_back({{seen.point.begin(), seen.point.end()}, seen.status, seen.value});
  }
  return data;
}

Value value_of(const Variable& variable, double entry) {
  if (!variable.is_size) return variable.values.at(static_cast<std::size_t>(entry));
  return entry == std::trunc(entry) && entry < 0x1p53 ? Value(static_cast<std::int64_t>(entry))
                                                      : Value(entry);
}

LogScale LogScale::for_costs(const Dataset& data) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (const Dataset::Row& row : data.rows) {
    if (!row.has_cost()) continue;
    least = std::min(least, row.value);
    most = std::max(most, row.value);
  }
  if (least > 0) return {};
  return {std::max(most > least ? 2 * (most - least) : 1 - least, -1e-6 * least) - least};
}

double LogScale::to_log(double cost) const { return std::log(cost + offset); }

double LogScale::to_cost(double logarithm) const {
  return std::exp(std::clamp(logarithm, -700.0, 700.0)) - offset;
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   place - static_cast<double>(below));
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) /
         static_cast<double>(std::max<std::size_t>(values.size(), 1));
}

double variance_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  std::vector<double> squares;
  squares.reserve(values.size());
  for (const double value : values) squares.push_back((value - mean) * (value - mean));
  return mean_of(squares);
}

}  // namespace ocltune
