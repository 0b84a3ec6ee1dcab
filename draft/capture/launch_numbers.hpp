#pragma once

#include <optional>
#include <vector>

#include "ocltune/draft/capture/kernel_traits.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune::capture {

/// A range along one axis, one lane of a scalar argument, or one of an argument's extents.
struct Number {
  enum class Part { global, offset, argument, extents };
  Part part;
  /// The axis, or the argument.
  std::size_t index;
  std::size_t lane = 0;
  Scalar scalar = Scalar::u64;

  /// Nothing for one that no expression can give, such as an infinity.
  std::optional<Value> in(const LaunchValues& launch) const;
  bool operator==(const Number&) const = default;
};

/// The lanes of a by-value argument, or the words of a struct. Empty where it can only be given as
/// bytes.
std::vector<Number> lanes_of(std::size_t argument, const KernelTraits& traits,
                             const LaunchValues& launch);

/// Whether sizes can tell the launch from the timed one.
bool can_be_stated(const LaunchValues& launch, const LaunchValues& timed,
                   const KernelTraits& traits);

/// The numbers in which any of the launches differs from the timed one.
std::vector<Number> changing_numbers(const std::vector<LaunchValues>& launches,
                                     const LaunchValues& timed, const KernelTraits& traits);

/// For each number, the launches at which it is smallest and largest.
std::vector<LaunchValues> extremes_of(const std::vector<LaunchValues>& launches,
                                      const std::vector<Number>& numbers);

}  // namespace ocltune::capture
