#include "ocltune/search/traits.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/models/features.hpp"
#include "ocltune/space/parameter_names.hpp"

namespace ocltune {

TraitEncoder::TraitEncoder(const std::vector<Parameter>& parameters, const SearchSettings& settings)
    : size_(settings.work_group_size ? settings.work_group_size
                                     : guess_work_group_size(parameters)),
      width_(settings.work_group_width ? settings.work_group_width
                                       : guess_work_group_width(parameters)) {
  for (std::size_t axis = 0; axis < work_.size(); ++axis) {
    work_[axis] = guess_work_per_item(parameters, axis);
    if (!settings.work_per_item) continue;
    work_[axis] = [along = settings.work_per_item, axis](const Point& point) {
      return along(point, axis);
    };
  }
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    const std::string& name = parameters[index].name;
    const std::vector<double> numbers = numbers_of(parameters[index]);
    if (numbers.size() < 3 || names_work_group_side(name) || names_work_per_item(name)) continue;
    if (std::ranges::min(numbers) < 1 || std::ranges::none_of(numbers, is_power_of_two)) continue;
    const auto [low, high] = std::ranges::minmax(numbers);
    Number& other = others_.emplace_back(Number{index});
    for (const double number : numbers) {
      other.positions.push_back(static_cast<float>(std::log(number / low) / std::log(high / low)));
      other.is_odd.push_back(!is_power_of_two(number));
    }
  }
}

TraitEncoder::Traits TraitEncoder::encode(const Point& point) const {
  Traits traits{};
  auto* next = traits.data();
  // With a ramp from each knot to the next, what was never seen counts as the nearest that was.
  const auto add_ramps = [&](double value, std::initializer_list<double> knots) {
    const double octaves = std::log2(std::max(value, 1.0));
    for (const double* knot = knots.begin(); knot + 1 != knots.end(); ++knot) {
      *next++ = static_cast<float>(std::clamp((octaves - knot[0]) / (knot[1] - knot[0]), 0.0, 1.0));
    }
  };
  const auto add_oddness = [&](double value) { *next++ = value >= 1 && !is_power_of_two(value); };
  const auto value_of = [&](const WorkGroupSize& read) { return read ? read(point) : 0; };

  const double size = value_of(size_);
  const double group_width = value_of(width_);
  const double work_x = value_of(work_[0]);
  const double work_y = value_of(work_[1]);
  add_ramps(size, {0, 2, 4, 5, 6, 7, 8, 9, 10});
  add_ramps(group_width, {0, 2, 3, 4, 5, 6, 8});
  add_ramps(group_width >= 1 ? size / group_width : 0, {0, 1, 2, 4, 8});
  add_ramps(work_x, {0, 1, 2, 3, 4, 6});
  add_ramps(work_y, {0, 1, 2, 3, 5});
  add_ramps(std::max(work_x, 1.0) * std::max(work_y, 1.0), {0, 1, 2, 3, 4, 6, 9});
  for (const double value : {size, group_width, work_x, work_y}) add_oddness(value);
  *next++ = size > 32 && std::fmod(size, 32) != 0;
  const auto count = static_cast<float>(others_.size());
  for (const Number& other : others_) {
    next[0] += other.positions[point[other.parameter]] / count;
    next[1] += other.is_odd[point[other.parameter]] ? 1 / count : 0;
  }
  return traits;
}

}  // namespace ocltune
