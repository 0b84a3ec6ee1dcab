#include "ocltune/search/heuristic.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/models/features.hpp"

namespace ocltune {
namespace {

std::vector<double> odd_size_penalties(const Parameter& parameter) {
  std::vector<double> penalties(parameter.values.size());
  if (!std::ranges::all_of(parameter.values, &Value::is_integer)) return penalties;
  const std::vector<double> numbers = numbers_of(parameter);
  if (std::ranges::min(numbers) < 0 || std::ranges::none_of(numbers, is_power_of_two)) {
    return penalties;
  }
  // Small numbers are repeat counts, which need no alignment.
  const double penalty = std::ranges::max(numbers) > 8 ? 1 : 0.05;
  for (std::size_t level = 0; level < numbers.size(); ++level) {
    if (numbers[level] > 0 && !is_power_of_two(numbers[level])) penalties[level] = penalty;
  }
  return penalties;
}

}  // namespace

Heuristic::Heuristic(const std::vector<Parameter>& parameters, const SearchSettings& settings)
    : size_(settings.work_group_size ? settings.work_group_size
                                     : guess_work_group_size(parameters)),
      width_(settings.work_group_width ? settings.work_group_width
                                       : guess_work_group_width(parameters)) {
  double worst = 0;
  for (const Parameter& parameter : parameters) {
    worst += std::ranges::max(penalties_.emplace_back(odd_size_penalties(parameter)));
  }
  // However many parameters there are, together they count as two rules at most.
  for (std::vector<double>& by_level : penalties_) {
    for (double& penalty : by_level) penalty /= std::max(worst / 2, 1.0);
  }
}

double Heuristic::operator()(const Point& point) const {
  double penalty = 0;
  for (std::size_t index = 0; index < point.size(); ++index) {
    penalty += penalties_[index][point[index]];
  }
  if (const double size = size_ ? size_(point) : 0; size >= 1) {
    penalty += 0.8 * std::abs(std::log2(size / std::clamp(size, 128.0, 256.0)));
  }
  if (const double width = width_ ? width_(point) : 0; width >= 1 && width < 32) {
    penalty += 0.4 * std::log2(32 / width);
  }
  return -penalty;
}

}  // namespace ocltune
