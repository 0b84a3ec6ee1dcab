#pragma once

#include <optional>
#include <string>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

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
