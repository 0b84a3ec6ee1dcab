#include "ocltune/models/cost_features.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/models/features.hpp"

namespace ocltune {
namespace {

constexpr double wavefront = 64;

bool counts_things(const Variable& variable) {
  return std::ranges::all_of(variable.values, &Value::is_integer);
}

}  // namespace

bool can_combine(const Variable& variable) {
  return variable.values.size() > 1 && std::ranges::all_of(variable.values, [](const Value& value) {
           return value.is_number() && value.number() > 0;
         });
}

std::vector<Combination> combinations_of(const std::vector<Variable>& variables,
                                         const std::vector<std::size_t>& among) {
  using Kind = Combination::Kind;
  std::vector<Combination> all;
  for (const std::size_t first : among) {
    for (const std::size_t second : among) {
      const Variable& left = variables[first];
      const Variable& right = variables[second];
      if (first == second || !can_combine(left) || !can_combine(right)) continue;
      if (first < second) {
        all.insert(all.end(), {{Kind::product, first, second}, {Kind::ratio, first, second}});
      }
      if (!counts_things(left) || !counts_things(right)) continue;
      const auto [left_least, left_most] = std::ranges::minmax(left.values, std::less());
      const Value right_least = std::ranges::min(right.values, std::less());
      if (first < second && std::fmod(left_least.number() * right_least.number(), wavefront) != 0) {
        all.push_back({Kind::fill, first, second});
      }
      if (!(left_most < right_least)) all.push_back({Kind::multiple, first, second});
    }
  }
  return all;
}

CostFeatures::CostFeatures(const std::vector<Variable>& variables,
                           std::vector<Combination> combinations)
    : combinations_(std::move(combinations)) {
  for (const Variable& variable : variables) add_variable(variable);
  // One odd factor is enough to misalign a tile, whichever it is.
  features_.push_back({.name = "all are powers of two", .weight = 0.4});
  for (const Combination& combination : combinations_) {
    const bool is_smooth = combination.kind <= Combination::Kind::ratio;
    features_.push_back({.name = "combination", .weight = is_smooth ? 0.4 : 0.1});
  }
}

void CostFeatures::add_variable(const Variable& variable) {
  const std::size_t index = axes_.size();
  Axis& axis = axes_.emplace_back(Axis{variable.is_size});
  if (variable.values.size() < 2) return;
  const auto add = [&](Aspect aspect, double weight) {
    own_.emplace_back(index, aspect);
    features_.push_back({variable.name, aspect == Aspect::level, weight});
  };
  axis.numbers = numbers_of({variable.name, variable.values});
  const bool is_numeric = !axis.numbers.empty();
  const bool is_ordered = is_numeric && (variable.values.size() > 2 || variable.is_size);
  if (!variable.is_size) add(Aspect::level, is_ordered ? 0.1 : 0.6);
  if (!is_numeric) return;

  axis.least = std::ranges::min(axis.numbers);
  axis.most = std::ranges::max(axis.numbers);
  for (const double number : axis.numbers) {
    axis.magnitudes.push_back(axis.least > 0 ? std::log(number) : std::asinh(number));
  }
  const auto [low, high] = std::ranges::minmax(axis.magnitudes);
  axis.centre = (low + high) / 2;
  axis.span = std::max(high - low, 1e-12);
  // Logarithms crowd the upper end of a long, even range, and mean little in one that reaches zero.
  const bool is_long = !variable.is_size && axis.numbers.size() > 8;
  if (is_ordered) add(Aspect::magnitude, is_long && axis.least <= 0 ? 0.2 : 1);
  if (is_long) add(Aspect::place, axis.least <= 0 ? 2 : 0.5);
  if (axis.least > 0 && std::ranges::any_of(axis.numbers, is_power_of_two) &&
      !std::ranges::all_of(axis.numbers, is_power_of_two) && !variable.is_size) {
    mixed_.push_back(index);
    if (is_ordered) add(Aspect::power_of_two, 0.2);
  }
}

std::vector<double> CostFeatures::by_variable(const std::vector<double>& weights) const {
  std::vector<double> sums(axes_.size());
  for (std::size_t i = 0; i < own_.size(); ++i) sums[own_[i].first] += weights[i];
  return sums;
}

float CostFeatures::combine(const Combination& combination,
                            const std::vector<Reading>& readings) const {
  const Reading& first = readings[combination.first];
  const Reading& second = readings[combination.second];
  const double span = axes_[combination.first].span + axes_[combination.second].span;
  const double groups = first.number * second.number / wavefront;
  const double times = first.number / second.number;
  switch (combination.kind) {
    case Combination::Kind::product:
      return static_cast<float>((first.magnitude + second.magnitude) / span);
    case Combination::Kind::ratio:
      return static_cast<float>((first.magnitude - second.magnitude) / span);
    case Combination::Kind::fill:
      return static_cast<float>(2 * groups / std::ceil(groups) - 1);
    case Combination::Kind::multiple:
      break;
  }
  return times == std::floor(times) ? 1 : 0;
}

FeatureMatrix CostFeatures::encode(const std::vector<Input>& inputs,
                                   const std::vector<double>& last) const {
  FeatureMatrix rows(features_.size() + (last.empty() ? 0 : 1));
  std::vector<Reading> readings(axes_.size());
  std::vector<float> row;
  for (const Input& input : inputs) {
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const Axis& axis = axes_[i];
      if (axis.numbers.empty()) continue;
      if (axis.is_size) {
        const double size = std::clamp(input[i], axis.least, axis.most);
        readings[i] = {size, std::log(size) - axis.centre};
      } else {
        const auto level = static_cast<std::size_t>(input[i]);
        readings[i] = {axis.numbers[level], axis.magnitudes[level] - axis.centre};
      }
    }
    const auto is_power = [&](std::size_t i) { return is_power_of_two(readings[i].number); };
    row.clear();
    for (const auto& [i, aspect] : own_) {
      const Axis& axis = axes_[i];
      double value = input[i];
      if (aspect == Aspect::magnitude) value = readings[i].magnitude / axis.span;
      if (aspect == Aspect::place) {
        value = (readings[i].number - axis.least) / (axis.most - axis.least);
      }
      if (aspect == Aspect::power_of_two) value = is_power(i) ? 1 : 0;
      row.push_back(static_cast<float>(value));
    }
    row.push_back(std::ranges::all_of(mixed_, is_power) ? 1 : 0);
    for (const Combination& combination : combinations_) {
      row.push_back(combine(combination, readings));
    }
    if (!last.empty()) row.push_back(static_cast<float>(last[rows.size()]));
    rows.push_back(row);
  }
  return rows;
}

}  // namespace ocltune
