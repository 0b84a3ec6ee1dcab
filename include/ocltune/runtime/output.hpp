#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ocltune/runtime/plan_buffer.hpp"

namespace ocltune {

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

}  // namespace ocltune
