#pragma once

#include <optional>
#include <string>

#include "ocltune/store/formats/results_json.hpp"

namespace ocltune {

/// How many milliseconds the unit has; nothing where none is given. Throws Error for an unknown
/// one.
std::optional<double> unit_ms(const JsonNode& unit);

/// For a file that names no unit: that of a measurement which repeats `times.runtimes`, else 1.
double runtimes_unit_ms(const JsonNode& result);

/// The measurement by which a T4 result ranks.
struct Ranking {
  /// Null where a time is wanted, and the result has only its `times.runtimes`.
  const JsonNode* value = nullptr;
  /// Of a time that states its own unit.
  std::optional<double> unit_ms;
  /// Empty for a time. Else what is minimised: "energy (J)", "1 / GFLOP/s".
  std::string objective;
  /// More is better, so the reciprocal is minimised.
  bool is_rate = false;
};

/// The measurement whose name says that it is the kernel's time, if any.
Ranking find_time(std::span<const JsonNode> measurements);

/// That of the result's first objective; without one, its time.
Ranking find_ranking(const JsonNode& result);

}  // namespace ocltune
