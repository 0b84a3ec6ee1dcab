#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// An element passes if |actual - expected| <= max(absolute, relative * |expected|).
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  /// The bound is the sum of the two, as in numpy.allclose.
  bool adds = false;
};

/// A candidate's output beside the reference's.
struct Output {
  std::string name;
  ElementType type;
  std::string_view actual;
  /// Only as many bytes as this holds are compared.
  std::string_view expected;
  /// Unset: integers must be equal, and real numbers get a tolerance that suits their type and
  /// the scale of each element.
  std::optional<Tolerance> tolerance;
  /// The scalar that marks an unwritten element, if the output was poisoned.
  std::string_view poison;
  /// The one that marks it in `actual`, where that run had other poison.
  std::string_view actual_poison;
  /// What the output held before the run, if anything. The change is then compared too.
  std::string_view initial;
  /// For each scalar, how far rounding alone was found to move it. Empty if that is not known.
  std::span<const double> rounding;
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

}  // namespace ocltune
