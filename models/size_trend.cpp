#include "ocltune/models/size_trend.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ocltune/models/cost_features.hpp"
#include "ocltune/models/gaussian_process.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_rows = 400;

std::vector<std::size_t> varied_sizes(const std::vector<Variable>& variables) {
  std::vector<std::size_t> sizes;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].is_size && variables[i].values.size() > 1) sizes.push_back(i);
  }
  return sizes;
}

// Launch overhead flattens the trend at the smallest sizes, and predictions go the other way.
// So only work within 20 times of the largest counts, where that leaves enough to go by.
std::vector<std::size_t> largest_rows(const SizeTrend& proportional,
                                      const std::vector<Input>& inputs,
                                      std::size_t settings_needed) {
  std::set<double, std::greater<>> works;
  for (const Input& input : inputs) works.insert(proportional.at(input));
  const double least =
      std::min(*works.begin() - std::log(20),
               *std::next(works.begin(), std::min(settings_needed, works.size()) - 1));
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < inputs.size() && rows.size() < most_rows; ++row) {
    if (proportional.at(inputs[row]) >= least) rows.push_back(row);
  }
  return rows;
}

}  // namespace

double SizeTrend::at(const Input& input) const {
  double sum = 0;
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    if (exponents[i] != 0) sum += exponents[i] * std::log(input[i]);
  }
  return sum;
}

SizeTrend fit_size_trend(const std::vector<Variable>& variables, const std::vector<Input>& inputs,
                         const std::vector<double>& log_costs) {
  SizeTrend trend;
  for (const Variable& variable : variables) trend.exponents.push_back(variable.is_size ? 1 : 0);
  const std::vector<std::size_t> sizes = varied_sizes(variables);
  if (sizes.empty()) return trend;

  // A search tries other configurations at each size, so their effects are fitted alongside.
  std::vector<Variable> parameters = variables;
  for (const std::size_t size : sizes) parameters[size].values.resize(1);
  const CostFeatures encoder(parameters, {});
  std::vector<Feature> features = encoder.features();
  features.resize(features.size() + sizes.size(), {.weight = 0, .slope_variance = 1});
  TrainingSet data{features, FeatureMatrix(features.size())};
  const std::vector<std::size_t> chosen = largest_rows(trend, inputs, sizes.size() + 1);
  const Input& origin = inputs[chosen.front()];
  const auto encode = [&](const Input& input) {
    const FeatureMatrix own = encoder.encode({input});
    std::vector<float> row(own[0].begin(), own[0].end());
    for (const std::size_t size : sizes) {
      row.push_back(static_cast<float>(std::log(input[size] / origin[size])));
    }
    return row;
  };
  for (const std::size_t row : chosen) {
    data.rows.push_back(encode(inputs[row]));
    data.targets.push_back(log_costs[row] - trend.at(inputs[row]));
  }
  const double mean = mean_of(data.targets);
  for (double& target : data.targets) target -= mean;
  const GaussianProcess process(data,
                                fit_hyperparameters(data, prior_hyperparameters(features), 20));

  FeatureMatrix probes(features.size());
  probes.push_back(encode(origin));
  for (const std::size_t size : sizes) {
    Input larger = origin;
    larger[size] *= std::exp(1);
    probes.push_back(encode(larger));
  }
  const std::vector<double> means = process.predict_means(probes);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    trend.exponents[sizes[i]] += means[i + 1] - means[0];
  }
  return trend;
}

SizeDoubt::SizeDoubt(const Dataset& data, const SizeTrend& trend) {
  for (std::size_t i = 0; i < data.variables.size(); ++i) {
    const Variable& variable = data.variables[i];
    if (!variable.is_size) continue;
    // A cache that overflows bends even a well-measured trend; an unmeasured one is only a guess.
    const bool is_measured = variable.values.size() > 1;
    sizes_.push_back({i, is_measured ? 0.3 * std::max(1.0, std::abs(trend.exponents[i])) : 1.1});
  }
  std::set<std::vector<double>> measured;
  for (const Dataset::Row& row : data.rows) {
    std::vector<double> logs;
    for (const Size& size : sizes_) logs.push_back(std::log(row.point[size.variable]));
    if (row.has_cost()) measured.insert(std::move(logs));
  }
  measured_logs_.assign(measured.begin(), measured.end());
}

double SizeDoubt::at(const Input& input) const {
  std::vector<double> logs;
  for (const Size& size : sizes_) logs.push_back(std::log(input[size.variable]));
  double least = HUGE_VAL;
  for (const std::vector<double>& measured : measured_logs_) {
    double sum = 0;
    for (std::size_t i = 0; i < logs.size(); ++i) {
      sum += sizes_[i].doubt_per_log * std::abs(logs[i] - measured[i]);
    }
    least = std::min(least, sum);
  }
  return least;
}

}  // namespace ocltune
