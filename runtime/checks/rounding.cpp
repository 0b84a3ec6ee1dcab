#include "ocltune/runtime/checks/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <unordered_map>

#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/scales.hpp"

namespace ocltune {
namespace {

/// A few runs can all move an element far less than usual.
constexpr double safety_factor = 16;
/// So few results can all be small by chance.
constexpr std::size_t few_results = 64;
/// A marker such as FLT_MAX is no term of a sum, and a kernel may test for it.
constexpr double sentinel = 1e20;

}  // namespace

void RealInputs::add(Scalar scalar, std::string_view bytes) {
  if (!is_real(scalar)) return;
  const Scalars inputs({scalar}, bytes);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    const double value = inputs.number(index);
    if (!std::isnormal(value) || std::abs(value) >= sentinel) continue;
    ++count_;
    sum_of_squares_ += value * value;
  }
}

double RealInputs::terms_of_each(std::size_t results) const {
  return static_cast<double>(count_) / std::max(static_cast<double>(results), 1.0);
}

std::string RealInputs::nudged(Scalar scalar, std::string bytes, std::size_t results,
                               std::uint64_t seed) const {
  if (!is_real(scalar)) return bytes;
  const Precision precision = precision_of(scalar);
  const double terms = terms_of_each(results);
  const double share = std::min(precision.epsilon * (4 + std::sqrt(terms) / 8),
                                std::max(precision.relative_tolerance / 4, precision.epsilon));
  const Scalars inputs({scalar}, bytes);
  std::mt19937_64 random(seed);
  std::uint64_t bits = 0;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    bits = index % 16 == 0 ? random() : bits >> 4;
    const double value = inputs.number(index);
    // One of sixteen even steps around zero, whose root mean square is `share`.
    const double step = (static_cast<double>(bits % 16) - 7.5) / 4.6 * share;
    // A whole number must not shrink, as it may be an index that is truncated.
    if (!(std::abs(value) < sentinel) || (step < 0 && value == std::trunc(value))) continue;
    store_real(scalar, value * (1 + step), &bytes[index * size_of(scalar)]);
  }
  return bytes;
}

double RealInputs::most_rounding(const Output& output) const {
  const Scalars expected = Scalars::expected(output);
  const Scales scales(expected.size(),
                      [&](std::size_t at) { return std::abs(expected.number(at)); });
  double largest = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (const double scale = scales.of(index); scale < sentinel) largest = std::max(largest, scale);
  }
  // A sum of the inputs with random signs would be of this size.
  const double random_sum = std::sqrt(sum_of_squares_ / static_cast<double>(expected.size()));
  return precision_of(output.type.scalar).relative_tolerance *
         std::max(largest * (expected.size() < few_results ? 64 : 1), 4 * random_sum);
}

void add_rounding(const Output& plain, const Output& nudged, double most,
                  std::vector<double>& rounding) {
  const Scalars before = Scalars::actual(plain);
  const Scalars after = Scalars::actual(nudged);
  const Scalars plain_start(plain.type, plain.initial);
  const Scalars nudged_start(nudged.type, nudged.initial);
  for (std::size_t index = 0; index < std::min({rounding.size(), before.size(), after.size()});
       ++index) {
    const double moved = after.number(index) - before.number(index);
    double least = std::abs(moved);
    if (index < plain_start.size()) {
      // A kernel that adds to an element passes its nudge on, which is no rounding.
      const double passed_on = nudged_start.number(index) - plain_start.number(index);
      least = std::min(least, std::abs(moved - passed_on));
    }
    if (!std::isfinite(least)) continue;
    rounding[index] = std::max(rounding[index], std::min(safety_factor * least, most));
  }
}

std::string scaled(Scalar scalar, std::string bytes, double factor) {
  const Scalars scalars({scalar}, bytes);
  for (std::size_t index = 0; index < scalars.size(); ++index) {
    store_real(scalar, factor * scalars.number(index), &bytes[index * size_of(scalar)]);
  }
  return bytes;
}

void add_bias(const Output& plain, const Output& halved, const Output& shrunk, double factor,
              double most, std::vector<double>& rounding) {
  const Scalars whole = Scalars::actual(plain);
  const Scalars half = Scalars::actual(halved);
  const Scalars part = Scalars::actual(shrunk);
  const std::size_t count = std::min({rounding.size(), whole.size(), half.size(), part.size()});
  for (std::size_t index = 0; index < count; ++index) {
    const double wanted = whole.number(index);
    const double power = std::round(std::log2(wanted / half.number(index)));
    if (!(power >= 1) || half.number(index) * std::exp2(power) != wanted) continue;
    const double moved = std::abs(part.number(index) / std::pow(factor, power) - wanted);
    // A larger move is a step in the kernel's own logic.
    if (moved < most) {
      rounding[index] = std::max(rounding[index], std::min(safety_factor * moved, most));
    }
  }
}

void share_rounding(const Output& output, std::vector<double>& rounding) {
  struct Group {
    std::size_t count = 0;
    std::size_t moved = 0;
    double sum = 0;
  };
  const Scalars expected = Scalars::expected(output);
  const std::size_t count = std::min(expected.size(), rounding.size());
  std::unordered_map<int, Group> by_exponent;
  for (std::size_t index = 0; index < count; ++index) {
    Group& group = by_exponent[std::ilogb(expected.number(index))];
    ++group.count;
    group.moved += rounding[index] > 0 ? 1 : 0;
    group.sum += rounding[index];
  }
  for (std::size_t index = 0; index < count; ++index) {
    if (rounding[index] > 0) continue;
    const Group& group = by_exponent[std::ilogb(expected.number(index))];
    if (2 * group.moved > group.count)
      rounding[index] = group.sum / static_cast<double>(group.moved);
  }
}

}  // namespace ocltune
