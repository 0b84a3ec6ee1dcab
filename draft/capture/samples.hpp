#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/draft/capture/kernel_traits.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune::capture {

/// A range along one axis, or one lane of a scalar argument.
struct Number {
  enum class Part { global, offset, argument };
  Part part;
  /// The axis, or the argument.
  std::size_t index;
  std::size_t lane = 0;
  Scalar scalar = Scalar::u64;

  /// Nothing for one that no expression can give, such as an infinity.
  std::optional<Value> in(const LaunchValues& launch) const;
  bool operator==(const Number&) const = default;
};

/// The launches at which a problem is checked.
struct Samples {
  /// The first is the one that is timed. One without `after` has the data of another launch, so the
  /// program's own kernel says what is right.
  std::vector<RecordedSample> chosen;
  /// Those that differ between the program's launches.
  std::vector<Number> changing;
  /// The program used more values than are checked, and the checked ones include the extremes.
  bool between = false;
};

/// The lanes of a by-value argument. Empty where it can only be given as bytes.
std::vector<Number> lanes_of(std::size_t argument, const KernelTraits& traits,
                             const LaunchValues& launch);

/// A kernel that did nothing would pass at a launch that changed no memory.
bool changes_memory(const RecordedSample& sample);

/// The record must have a sample.
Samples choose_samples(const LaunchRecord& record, const KernelTraits& traits);

}  // namespace ocltune::capture
