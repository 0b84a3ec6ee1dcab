#include "ocltune/runtime/element_type.hpp"

#include <CL/cl_half.h>

#include <array>
#include <cmath>
#include <cstring>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::array<std::string_view, 11> scalar_names = {
    "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"};
constexpr std::array<std::size_t, 11> scalar_bytes = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};

template <typename Number>
double load(const char* from) {
  Number number;
  std::memcpy(&number, from, sizeof number);
  return static_cast<double>(number);
}

template <typename Number>
void store(Number number, char* to) {
  std::memcpy(to, &number, sizeof number);
}

bool fits(Scalar scalar, std::int64_t whole) {
  const std::size_t bits = 8 * size_of(scalar);
  if (is_unsigned(scalar)) return whole >= 0 && (bits == 64 || whole >> bits == 0);
  return whole >> (bits - 1) == 0 || whole >> (bits - 1) == -1;
}

}  // namespace

std::size_t size_of(Scalar scalar) { return scalar_bytes[static_cast<std::size_t>(scalar)]; }

std::string_view scalar_name(Scalar scalar) {
  return scalar_names[static_cast<std::size_t>(scalar)];
}

std::string ElementType::name() const {
  return std::string(scalar_name(scalar)) + (lanes > 1 ? std::to_string(lanes) : "");
}

ElementType parse_element_type(std::string_view name) {
  for (std::size_t index = 0; index < scalar_names.size(); ++index) {
    if (!name.starts_with(scalar_names[index])) continue;
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      const ElementType type{static_cast<Scalar>(index), lanes};
      if (type.name() == name) return type;
    }
  }
  throw unknown_name("type", name, {scalar_names.begin(), scalar_names.end()});
}

std::string encode(Scalar scalar, const Value& value) {
  std::string bytes(size_of(scalar), '\0');
  if (is_real(scalar)) {
    store_real(scalar, value.number(), bytes.data());
    return bytes;
  }
  const std::int64_t whole = value.integer();
  if (!fits(scalar, whole)) {
    throw Error(value.text() + " does not fit the type " + std::string(scalar_name(scalar)));
  }
  std::memcpy(bytes.data(), &whole, bytes.size());
  return bytes;
}

std::optional<Value> decode(Scalar scalar, const char* from) {
  if (scalar == Scalar::i64 || scalar == Scalar::u64) {
    // A double would round it.
    std::int64_t whole = 0;
    std::memcpy(&whole, from, sizeof whole);
    return whole < 0 && scalar == Scalar::u64 ? std::nullopt : std::optional<Value>(whole);
  }
  const double number = load_number(scalar, from);
  if (!std::isfinite(number)) return std::nullopt;
  return is_real(scalar) ? Value(number) : Value(static_cast<std::int64_t>(number));
}

void store_real(Scalar scalar, double value, char* to) {
  if (scalar == Scalar::f16) {
    store(cl_half_from_double(value, CL_HALF_RTE), to);
  } else if (scalar == Scalar::f32) {
    store(static_cast<float>(value), to);
  } else {
    store(value, to);
  }
}

double load_number(Scalar scalar, const char* from) {
  switch (scalar) {
    case Scalar::i8:
      return load<std::int8_t>(from);
    case Scalar::u8:
      return load<std::uint8_t>(from);
    case Scalar::i16:
      return load<std::int16_t>(from);
    case Scalar::u16:
      return load<std::uint16_t>(from);
    case Scalar::i32:
      return load<std::int32_t>(from);
    case Scalar::u32:
      return load<std::uint32_t>(from);
    case Scalar::i64:
      return load<std::int64_t>(from);
    case Scalar::u64:
      return load<std::uint64_t>(from);
    case Scalar::f16:
      return cl_half_to_float(static_cast<cl_half>(load<cl_half>(from)));
    case Scalar::f32:
      return load<float>(from);
    case Scalar::f64:
      break;
  }
  return load<double>(from);
}

}  // namespace ocltune
