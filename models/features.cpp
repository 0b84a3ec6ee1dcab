#include "ocltune/models/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

// From -0.5 to 0.5.
std::vector<float> scaled(const std::vector<double>& numbers) {
  const auto [low, high] = std::ranges::minmax(numbers);
  std::vector<float> result;
  for (const double number : numbers) {
    result.push_back(high > low ? static_cast<float>((number - low) / (high - low) - 0.5) : 0);
  }
  return result;
}

double unevenness(std::vector<float> positions) {
  std::ranges::sort(positions);
  std::adjacent_difference(positions.begin(), positions.end(), positions.begin());
  return std::inner_product(positions.begin() + 1, positions.end(), positions.begin() + 1, 0.0);
}

// A list's spacing tells whether its author expects differences or ratios to matter.
std::vector<float> evenly_scaled(std::vector<double> numbers) {
  const std::vector<float> linear = scaled(numbers);
  const bool positive = std::ranges::min(numbers) > 0;
  for (double& number : numbers) number = positive ? std::log(number) : std::asinh(number);
  const std::vector<float> logarithmic = scaled(numbers);
  return unevenness(linear) < unevenness(logarithmic) ? linear : logarithmic;
}

}  // namespace

bool is_power_of_two(double value) {
  int exponent = 0;
  return std::frexp(value, &exponent) == 0.5;
}

std::vector<double> numbers_of(const Parameter& parameter) {
  if (!std::ranges::all_of(parameter.values, &Value::is_number)) return {};
  std::vector<double> numbers;
  for (const Value& value : parameter.values) numbers.push_back(value.number());
  return numbers;
}

FeatureEncoder::FeatureEncoder(const std::vector<Parameter>& parameters,
                               WorkGroupSize work_group_size)
    : work_group_size_(work_group_size ? std::move(work_group_size)
                                       : guess_work_group_size(parameters)) {
  if (work_group_size_) {
    features_.push_back({.name = "work-group size", .weight = 0.7});
    features_.push_back({.name = "work-group fill", .weight = 0.12});
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].values.size() > 1) add_parameter(index, parameters[index]);
  }
}

void FeatureEncoder::add_parameter(std::size_t index, const Parameter& parameter) {
  const auto add = [&](Feature feature, std::vector<float> by_level) {
    terms_.push_back({features_.size(), index, std::move(by_level)});
    features_.push_back(std::move(feature));
  };
  const std::vector<double> numbers = numbers_of(parameter);
  const bool ordered = numbers.size() > 2;
  std::vector<float> levels(parameter.values.size());
  std::iota(levels.begin(), levels.end(), 0.0F);
  add({.name = parameter.name, .categorical = true, .weight = ordered ? 0.03 : 0.25}, levels);
  if (!ordered) return;
  std::vector<float> positions = evenly_scaled(numbers);
  add({.name = parameter.name + " position", .weight = 0.6, .slope_variance = 0.5}, positions);
  // A parabola a parameter finds an optimum inside many ranges at once, which distances do slowly.
  for (float& position : positions) position = 4 * position * position - 0.5F;
  add({.name = parameter.name + " squared", .weight = 0, .slope_variance = 0.2}, positions);
  std::vector<float> powers;
  for (const double number : numbers) powers.push_back(is_power_of_two(number) ? 0.5F : -0.5F);
  if (std::ranges::min(powers) < std::ranges::max(powers)) {
    // Among tile sizes such as 1 to 4, the odd one out often behaves quite differently.
    add({.name = parameter.name + " is a power of two",
         .weight = std::ranges::max(numbers) > 8 ? 0.12 : 0.35},
        powers);
  }
}

std::vector<float> FeatureEncoder::encode(const Point& point) const {
  std::vector<float> row(features_.size());
  for (const Term& term : terms_) row[term.feature] = term.by_level[point[term.parameter]];
  if (const double size = work_group_size_ ? work_group_size_(point) : 0; size >= 1) {
    row[0] = static_cast<float>((std::log2(size) - 7.5) / 5);
    row[1] = static_cast<float>(size / (64 * std::ceil(size / 64)) - 1);
  }
  return row;
}

}  // namespace ocltune
