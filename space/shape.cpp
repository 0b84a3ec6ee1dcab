#include "ocltune/space/shape.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

std::string bound_text(double bound) {
  const bool is_whole = bound == std::floor(bound) && std::abs(bound) < 0x1p53;
  return (is_whole ? Value(static_cast<std::int64_t>(bound)) : Value(bound)).text();
}

}  // namespace

bool lies_in(const Scope& sizes, const SizeRanges& ranges) {
  return std::ranges::all_of(ranges, [&](const auto& limited) {
    const auto& [name, range] = limited;
    const auto size = sizes.find(name);
    return size != sizes.end() && size->second.number() >= range.from.value_or(-HUGE_VAL) &&
           size->second.number() < range.below.value_or(HUGE_VAL);
  });
}

std::string condition_text(const SizeRanges& ranges) {
  std::string text;
  for (const auto& [name, range] : ranges) {
    if (!range.from && !range.below) continue;
    if (!text.empty()) text += " and ";
    if (!range.below) {
      text += name + " >= " + bound_text(*range.from);
      continue;
    }
    if (range.from) text += bound_text(*range.from) + " <= ";
    text += name + " < " + bound_text(*range.below);
  }
  return text.empty() ? "True" : text;
}

}  // namespace ocltune
