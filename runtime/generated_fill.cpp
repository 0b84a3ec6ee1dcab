#include "ocltune/runtime/generated_fill.hpp"

#include <algorithm>
#include <cstring>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Several times faster than the standard engines, which matters for buffers of gigabytes.
class SplitMix {
 public:
  explicit SplitMix(std::uint64_t seed) : state_(seed) {}
  std::uint64_t operator()() {
    std::uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
  }

 private:
  std::uint64_t state_;
};

void fill_reals(std::string& data, Scalar scalar, double low, double high, SplitMix random) {
  // No more bits than the type holds, so that rounding cannot reach 1.
  const int bits = scalar == Scalar::f16 ? 11 : scalar == Scalar::f32 ? 24 : 53;
  const double step = (high - low) / static_cast<double>(std::uint64_t{1} << bits);
  for (std::size_t at = 0, width = size_of(scalar); at < data.size(); at += width) {
    store_real(scalar,
               low + step * static_cast<double>(static_cast<std::int64_t>(random() >> (64 - bits))),
               &data[at]);
  }
}

/// A span of 0 stands for all 64 bits.
void fill_integers(std::string& data, Scalar scalar, std::uint64_t low, std::uint64_t span,
                   SplitMix random) {
  for (std::size_t at = 0, width = size_of(scalar); at < data.size(); at += width) {
    const std::uint64_t value = span == 0 ? random() : low + random() % span;
    std::memcpy(&data[at], &value, width);
  }
}

void fill_range(std::string& data, const PlanBuffer& buffer, const Scope& scope, SplitMix random) {
  const Scalar scalar = buffer.type.scalar;
  const Value low = buffer.fill.values[0].evaluate(scope);
  const Value high = buffer.fill.values[1].evaluate(scope);
  if (high < low) throw Error("the range ends below its start");
  if (is_real(scalar)) return fill_reals(data, scalar, low.number(), high.number(), random);
  const std::int64_t last = std::max(low.integer(), high.integer() - 1);
  for (const std::int64_t end : {low.integer(), last}) encode(scalar, end);
  if (last == low.integer() && !(low == high) && buffer.fill.values[1].names().empty()) {
    const std::string only = std::to_string(last);
    throw Error("a range leaves out its upper end, so this one holds only " + only + "; write [" +
                only + ", " + std::to_string(last + 2) + "] for both");
  }
  const auto first = static_cast<std::uint64_t>(low.integer());
  fill_integers(data, scalar, first, static_cast<std::uint64_t>(last) - first + 1, random);
}

}  // namespace

std::string generated_fill(const PlanBuffer& buffer, std::size_t bytes, const Scope& scope,
                           const Scope& sizes, std::uint64_t seed) {
  const Fill& fill = buffer.fill;
  const Scalar scalar = buffer.type.scalar;
  if (fill.kind == Fill::Kind::formula) {
    return formula_elements(fill.formula, buffer.type, bytes, sizes);
  }
  const SplitMix random(SplitMix(seed)() ^ std::hash<std::string>()(buffer.name));
  std::string data(bytes, '\0');
  if (fill.kind == Fill::Kind::constant) {
    const std::string element = encode(scalar, fill.values.front().evaluate(scope));
    for (std::size_t at = 0; at < bytes; at += element.size()) {
      element.copy(&data[at], element.size());
    }
  } else if (fill.kind == Fill::Kind::range) {
    fill_range(data, buffer, scope, random);
  } else if (is_real(scalar)) {
    fill_reals(data, scalar, 0, 1, random);
  } else {
    // Signed overflow is undefined, so those values stay small enough to multiply.
    const bool any_bits = is_unsigned(scalar) || size_of(scalar) <= 2;
    fill_integers(data, scalar, 0, any_bits ? 0 : 1 << 15, random);
  }
  return data;
}

std::string formula_elements(const Expression& formula, ElementType type, std::size_t bytes,
                             Scope sizes) {
  Value& index = sizes["i"];
  const bool varies = std::ranges::count(formula.names(), "i") > 0;
  const std::size_t width = size_of(type.scalar);
  std::string data(bytes, '\0');
  std::string element;
  for (std::size_t i = 0, at = 0; at < bytes; ++i, at += width) {
    index = i;
    if (varies || i == 0) element = encode(type.scalar, formula.evaluate(sizes));
    element.copy(&data[at], width);
    if (type.lanes == 3 && i % 3 == 2) at += width;
  }
  return data;
}

}  // namespace ocltune
