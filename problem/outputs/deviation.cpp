#include <algorithm>
#include <cmath>

#include "ocltune/problem/output.hpp"
#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/scales.hpp"

namespace ocltune {

void add_deviation(const Output& output, Deviation& deviation) {
  const Scalars actual = Scalars::actual(output);
  const Scalars expected = Scalars::expected(output);
  const Scales scales(expected.size(), [&](std::size_t index) {
    return expected.is_padding(index) ? 0 : std::abs(expected.number(index));
  });
  // Relative to an element near zero, any rounding error would be huge.
  const double floor = std::max(1e-3 * scales.central(), 1e-300);
  for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
    const double absolute = std::abs(actual.number(index) - expected.number(index));
    if (!std::isfinite(absolute) || expected.is_padding(index)) continue;
    const double relative = absolute / std::max(std::abs(expected.number(index)), floor);
    const auto count = static_cast<double>(++deviation.elements);
    deviation.max_absolute = std::max(deviation.max_absolute, absolute);
    deviation.max_relative = std::max(deviation.max_relative, relative);
    deviation.mean_absolute += (absolute - deviation.mean_absolute) / count;
    deviation.mean_relative += (relative - deviation.mean_relative) / count;
  }
}

}  // namespace ocltune
