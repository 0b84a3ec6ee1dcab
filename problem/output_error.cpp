#include "ocltune/problem/output_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ocltune/problem/output.hpp"
#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/scales.hpp"

namespace ocltune {
namespace {

struct WorstScalar {
  double error = 0;
  std::size_t index = 0;
};

WorstScalar worst_scalar(const Output& output) {
  if (output.actual.starts_with(output.expected)) return {};
  const Scalars actual = Scalars::actual(output);
  const Scalars expected = Scalars::expected(output);
  const Scales scales(expected.size(), [&](std::size_t index) {
    return expected.is_padding(index) ? 0 : std::abs(expected.number(index));
  });
  WorstScalar worst;
  for (std::size_t index = 0; index < std::min(actual.size(), expected.size()); ++index) {
    if (expected.is_padding(index) || actual.bytes(index) == expected.bytes(index)) continue;
    const double wanted = expected.number(index);
    const double found = actual.number(index);
    if (expected.is_unwritten(index) && actual.is_unwritten(index)) continue;
    if (std::isnan(wanted) && std::isnan(found) && !expected.is_unwritten(index) &&
        !actual.is_unwritten(index)) {
      continue;
    }
    // Where the reference gives only zeros, there is nothing for a difference to be relative to.
    const double scale = scales.of(index);
    const double error = std::abs(found - wanted) / (scale > 0 ? scale : 1);
    if (!std::isfinite(error)) return {HUGE_VAL, index};
    if (error > worst.error) worst = {error, index};
  }
  return worst;
}

}  // namespace

double output_error(const Output& output) { return worst_scalar(output).error; }

std::optional<std::string> find_mismatch_beyond(const Output& output, double limit) {
  if (!is_real(output.type.scalar) || output.actual.size() < output.expected.size()) {
    return find_mismatch(output);
  }
  const auto [error, index] = worst_scalar(output);
  if (error <= limit) return std::nullopt;
  return fmt::format(
      "'{0}' has an error of {1:.3g}, above the limit of {2:g}: {0}[{3}] is {4:.8g}, expected "
      "{5:.8g}",
      output.name, error, limit, index / output.type.stored_lanes(),
      Scalars::actual(output).number(index), Scalars::expected(output).number(index));
}

}  // namespace ocltune
