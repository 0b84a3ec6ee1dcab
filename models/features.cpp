#include "ocltune/models/features.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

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

// From -0.5 to 0.5; by ratios where the values allow it.
std::vector<float> scaled(std::vector<double> numbers) {
  const double least = std::ranges::min(numbers);
  for (double& number : numbers) number = least > 0 ? std::log(number) : std::asinh(number);
  const auto [low, high] = std::ranges::minmax(numbers);
  std::vector<float> result;
  for (const double number : numbers) {
    result.push_back(high > low ? static_cast<float>((number - low) / (high - low) - 0.5) : 0);
  }
  return result;
}

bool names_work_group(std::string name) {
  std::erase(name, '_');
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  constexpr std::string_view starts[] = {"blocksize", "blockdim", "localsize", "workgroup",
                                         "groupsize", "threads",  "wg",        "mdimc", "ndimc"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

WorkGroupSize guess_work_group_size(const std::vector<Parameter>& parameters) {
  std::vector<std::pair<std::size_t, std::vector<double>>> sides;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    std::vector<double> numbers = numbers_of(parameters[index]);
    if (numbers.empty() || std::ranges::min(numbers) < 1) continue;
    if (names_work_group(parameters[index].name)) sides.emplace_back(index, std::move(numbers));
  }
  if (sides.empty()) return {};
  return [sides](const Point& point) {
    double size = 1;
    for (const auto& [index, numbers] : sides) size *= numbers[point[index]];
    return size;
  };
}

}  // namespace

FeatureEncoder::FeatureEncoder(const std::vector<Parameter>& parameters,
                               WorkGroupSize work_group_size)
    : work_group_size_(work_group_size ? std::move(work_group_size)
                                       : guess_work_group_size(parameters)) {
  if (work_group_size_) {
    features_.push_back({.name = "work-group size", .weight = 1});
    features_.push_back({.name = "work-group fill", .weight = 0.3});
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
  add({.name = parameter.name, .categorical = true, .weight = ordered ? 0.05 : 0.3}, levels);
  if (!ordered) return;
  add({.name = "log " + parameter.name, .weight = 0.5}, scaled(numbers));
  std::vector<float> powers;
  for (const double number : numbers) powers.push_back(is_power_of_two(number) ? 0.5F : -0.5F);
  if (std::ranges::min(powers) < std::ranges::max(powers)) {
    add({.name = parameter.name + " is a power of two", .weight = 0.1}, powers);
  }
}

std::vector<float> FeatureEncoder::encode(const Point& point) const {
  std::vector<float> row(features_.size());
  for (const Term& term : terms_) row[term.feature] += term.by_level[point[term.parameter]];
  if (const double size = work_group_size_ ? work_group_size_(point) : 0; size >= 1) {
    row[0] = static_cast<float>((std::log2(size) - 7.5) / 5);
    row[1] = static_cast<float>(size / (64 * std::ceil(size / 64)) - 1);
  }
  return row;
}

}  // namespace ocltune
