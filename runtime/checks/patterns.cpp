#include "ocltune/runtime/checks/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/wrong_scalars.hpp"

namespace ocltune {
namespace {

constexpr std::size_t sample_elements = 4096;

/// It does not depend on the order of the elements.
std::uint64_t checksum(const Scalars& scalars, std::size_t count) {
  std::uint64_t sum = 0;
  for (std::size_t index = 0; index < count; ++index) {
    if (scalars.is_padding(index) || scalars.is_unwritten(index)) continue;
    std::uint64_t bits = 0;
    std::memcpy(&bits, scalars.bytes(index).data(), scalars.bytes(index).size());
    bits *= 0x9E3779B97F4A7C15;
    sum += (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9;
  }
  return sum;
}

}  // namespace

bool has_finite_value(const Output& output) {
  const Scalars expected = Scalars::expected(output);
  for (std::size_t index = 0; index < expected.size(); ++index) {
    if (expected.is_padding(index) || expected.is_unwritten(index)) continue;
    if (std::isfinite(expected.number(index))) return true;
  }
  return false;
}

bool is_uniform(const Output& output) {
  const Scalars expected = Scalars::expected(output);
  const std::size_t lanes = output.type.stored_lanes();
  for (std::size_t index = lanes; index < expected.size(); ++index) {
    if (!expected.is_padding(index) && expected.bytes(index) != expected.bytes(index - lanes) &&
        expected.number(index) != expected.number(index - lanes)) {
      return false;
    }
  }
  return true;
}

std::size_t count_unwritten(const Output& output) {
  const Scalars expected = Scalars::expected(output);
  if (output.poison.empty() || !memmem(output.expected.data(), output.expected.size(),
                                       output.poison.data(), output.poison.size())) {
    return 0;
  }
  std::size_t count = 0;
  for (std::size_t index = 0; index < expected.size(); ++index) {
    count += expected.is_unwritten(index) && !expected.is_padding(index) ? 1 : 0;
  }
  // Among narrow integers, a few equal the poison by chance.
  return expected.shows_unwritten() || count > expected.size() / 16 + 4 ? count : 0;
}

bool passes(const Output& output) {
  if (output.actual.size() < output.expected.size()) return false;
  const std::size_t elements = output.expected.size() / output.type.bytes();
  if (elements > 4 * sample_elements && output.rounding.empty()) {
    Output sample = output;
    for (std::string_view* side : {&sample.actual, &sample.expected, &sample.initial}) {
      if (side->empty()) continue;
      *side =
          side->substr(elements / 2 * output.type.bytes(), sample_elements * output.type.bytes());
    }
    if (wrong_scalars(sample).size() > sample_elements / 4) return false;
  }
  return wrong_scalars(output).empty();
}

bool only_writes_more(const Output& output) {
  if (output.actual.size() < output.expected.size() || count_unwritten(output) == 0) return false;
  const Scalars expected = Scalars::expected(output);
  const std::vector<std::size_t> wrong = wrong_scalars(output);
  return !wrong.empty() && std::ranges::all_of(wrong, [&](std::size_t index) {
    return expected.is_unwritten(index);
  });
}

bool is_permutation(const Output& output) {
  const Scalars expected = Scalars::expected(output);
  return output.actual.size() >= output.expected.size() &&
         !output.actual.starts_with(output.expected) &&
         checksum(Scalars::actual(output), expected.size()) == checksum(expected, expected.size());
}

}  // namespace ocltune
