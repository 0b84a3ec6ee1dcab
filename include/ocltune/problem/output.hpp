#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// An element passes if |actual - expected| <= max(absolute, relative * |expected|).
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

/// A candidate's output beside the reference's.
struct Output {
  std::string name;
  ElementType type;
  std::string_view actual;
  /// Only as many bytes as this holds are compared.
  std::string_view expected;
  /// Unset: integers must be equal, and real numbers get a tolerance that suits their type and
  /// scale.
  std::optional<Tolerance> tolerance;
  /// The scalar that marks an unwritten element, if the output was poisoned.
  std::string_view poison;
};

/// Over the elements where both sides are finite.
struct Deviation {
  double max_absolute = 0;
  double mean_absolute = 0;
  double max_relative = 0;
  double mean_relative = 0;
  std::size_t elements = 0;
};

/// Counts the wrong elements and shows the first few; nothing if all are right.
std::optional<std::string> find_mismatch(const Output& output);

/// Adds an output's elements to `deviation`.
void add_deviation(const Output& output, Deviation& deviation);

/// Whether every expected element is unwritten or NaN, so that a match would prove nothing.
bool proves_nothing(const Output& output);

}  // namespace ocltune
