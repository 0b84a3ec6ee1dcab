#include "ocltune/draft/capture/launch_numbers.hpp"

#include <algorithm>
#include <functional>
#include <iterator>

namespace ocltune::capture {

std::optional<Value> Number::in(const LaunchValues& launch) const {
  if (part == Part::extents) return launch.extents[index][lane];
  if (part != Part::argument) return (part == Part::global ? launch.global : launch.offset)[index];
  return decode(scalar,
                reinterpret_cast<const char*>(&launch.values[index][lane * size_of(scalar)]));
}

std::vector<Number> lanes_of(std::size_t argument, const KernelTraits& traits,
                             const LaunchValues& launch) {
  const ParameterTraits& parameter = traits.parameters[argument];
  const std::size_t bytes = launch.values[argument].size();
  ElementType type{Scalar::u32, bytes / 4};
  if (parameter.is_struct) {
    if (bytes % 4 != 0 || bytes > most_followed_bytes) return {};
  } else if (parameter.element && !parameter.is_pointer && parameter.element->bytes() == bytes) {
    type = *parameter.element;
  } else {
    return {};
  }
  std::vector<Number> lanes;
  for (std::size_t lane = 0; lane < type.lanes; ++lane) {
    const Number number{Number::Part::argument, argument, lane, type.scalar};
    if (!number.in(launch)) return {};
    lanes.push_back(number);
  }
  return lanes;
}

bool can_be_stated(const LaunchValues& launch, const LaunchValues& timed,
                   const KernelTraits& traits) {
  for (std::size_t index = 0; index < launch.values.size(); ++index) {
    if (launch.values[index] == timed.values[index]) continue;
    if (lanes_of(index, traits, timed).empty() || lanes_of(index, traits, launch).empty()) {
      return false;
    }
  }
  return true;
}

std::vector<Number> changing_numbers(const std::vector<LaunchValues>& launches,
                                     const LaunchValues& timed, const KernelTraits& traits) {
  std::vector<Number> numbers;
  for (const Number::Part part : {Number::Part::global, Number::Part::offset}) {
    for (std::size_t axis = 0; axis < timed.global.size(); ++axis) numbers.push_back({part, axis});
  }
  for (std::size_t index = 0; index < timed.values.size(); ++index) {
    std::ranges::copy(lanes_of(index, traits, timed), std::back_inserter(numbers));
    for (std::size_t lane = 0; lane < timed.extents[index].size(); ++lane) {
      numbers.push_back({Number::Part::extents, index, lane});
    }
  }
  std::erase_if(numbers, [&](const Number& number) {
    return std::ranges::all_of(launches, [&](const LaunchValues& launch) {
      return number.in(launch) == number.in(timed);
    });
  });
  return numbers;
}

std::vector<LaunchValues> extremes_of(const std::vector<LaunchValues>& launches,
                                      const std::vector<Number>& numbers) {
  std::vector<LaunchValues> extremes;
  for (const Number& number : numbers) {
    const auto [low, high] = std::ranges::minmax_element(
        launches, std::less(),
        [&](const LaunchValues& launch) { return number.in(launch).value(); });
    extremes.insert(extremes.end(), {*low, *high});
  }
  return extremes;
}

}  // namespace ocltune::capture
