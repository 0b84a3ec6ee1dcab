#pragma once

#include <map>
#include <optional>
#include <string>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// One set of sizes at which a kernel runs.
struct Shape {
  /// Numbers that are not negative.
  Scope sizes;
  /// How much it counts, such as how often an application runs it.
  double weight = 1;
};

/// From `from`, and below `below`. An end that is unset does not limit.
struct SizeRange {
  std::optional<double> from;
  std::optional<double> below;

  bool operator==(const SizeRange&) const = default;
};

/// A range for some of the sizes, by name. The others may have any value.
using SizeRanges = std::map<std::string, SizeRange>;

bool lies_in(const Scope& sizes, const SizeRanges& ranges);

/// An expression, such as "64 <= m < 512 and n < 100", or "True" where nothing is limited.
std::string condition_text(const SizeRanges& ranges);

}  // namespace ocltune
