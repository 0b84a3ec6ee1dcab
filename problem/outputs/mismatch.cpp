#include <fmt/format.h>

#include <algorithm>

#include "ocltune/problem/output.hpp"
#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/wrong_scalars.hpp"

namespace ocltune {
namespace {

constexpr std::size_t wrong_elements_shown = 5;

std::string text_of(const Scalars& side, std::size_t index, Scalar scalar) {
  if (side.is_unwritten(index)) return "unwritten";
  return fmt::format("{:.{}g}", side.number(index),
                     scalar == Scalar::f16 || scalar == Scalar::f32 ? 8 : 19);
}

std::string describe_mismatch(const Output& output, const std::vector<std::size_t>& wrong) {
  const Scalars expected = Scalars::expected(output);
  const Scalars initial(output.type, output.initial);
  const Scalar scalar = output.type.scalar;
  const std::size_t lanes = output.type.stored_lanes();
  std::string text = fmt::format("'{}' is wrong in {} of {} elements:", output.name, wrong.size(),
                                 expected.size());
  for (const std::size_t index :
       std::span(wrong).first(std::min(wrong.size(), wrong_elements_shown))) {
    text += fmt::format("\n  {}[{}]{} ", output.name, index / lanes,
                        lanes > 1 ? fmt::format(".s{:x}", index % lanes) : "");
    if (index < initial.size()) text += "was " + text_of(initial, index, scalar) + " and ";
    text += fmt::format("is {}, expected {}", text_of(Scalars::actual(output), index, scalar),
                        text_of(expected, index, scalar));
  }
  return text;
}

}  // namespace

std::optional<std::string> find_mismatch(const Output& output) {
  if (output.actual.size() < output.expected.size()) {
    return fmt::format("'{}' holds {} bytes, but the reference gives {}", output.name,
                       output.actual.size(), output.expected.size());
  }
  const std::vector<std::size_t> wrong = wrong_scalars(output);
  if (wrong.empty()) return std::nullopt;
  return describe_mismatch(output, wrong);
}

}  // namespace ocltune
