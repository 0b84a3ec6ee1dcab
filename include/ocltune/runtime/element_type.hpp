#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "ocltune/space/value.hpp"

namespace ocltune {

enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64 };

std::size_t size_of(Scalar scalar);
constexpr bool is_real(Scalar scalar) { return scalar >= Scalar::f16; }
constexpr bool is_unsigned(Scalar scalar) {
  return !is_real(scalar) && static_cast<int>(scalar) % 2 == 1;
}
/// As in OpenCL C: "uchar", "half".
std::string_view scalar_name(Scalar scalar);

/// An OpenCL scalar or vector type.
struct ElementType {
  Scalar scalar = Scalar::f32;
  std::size_t lanes = 1;

  /// A vector of three takes the room of four.
  std::size_t stored_lanes() const { return lanes == 3 ? 4 : lanes; }
  std::size_t bytes() const { return size_of(scalar) * stored_lanes(); }
  std::string name() const;
};

/// "float", "uchar4"... Throws Error, suggesting the nearest.
ElementType parse_element_type(std::string_view name);

/// The value in the type's bytes. Throws Error where an integer type cannot hold it.
std::string encode(Scalar scalar, const Value& value);
/// The reverse; nothing for an infinity, a NaN or an integer that a Value cannot hold.
std::optional<Value> decode(Scalar scalar, const char* from);
void store_real(Scalar scalar, double value, char* to);
double load_number(Scalar scalar, const char* from);

}  // namespace ocltune
