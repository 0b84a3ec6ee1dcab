#pragma once

#include <cstring>
#include <string_view>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

/// One side of an output, scalar by scalar.
class Scalars {
 public:
  Scalars(ElementType type, std::string_view bytes, std::string_view poison = {})
      : bytes_(bytes), poison_(poison), type_(type), width_(size_of(type.scalar)) {}

  static Scalars expected(const Output& output) {
    return {output.type, output.expected, output.poison};
  }
  static Scalars actual(const Output& output) {
    return {output.type, output.actual,
            output.actual_poison.empty() ? output.poison : output.actual_poison};
  }

  std::size_t size() const { return bytes_.size() / width_; }
  bool is_padding(std::size_t index) const { return type_.lanes == 3 && index % 4 == 3; }
  std::string_view bytes(std::size_t index) const { return {&bytes_[index * width_], width_}; }
  bool is_unwritten(std::size_t index) const { return bytes(index) == poison_; }
  /// A narrow integer often equals the poison by chance, so there a match says little.
  bool shows_unwritten() const { return is_real(type_.scalar) || width_ >= 4; }

  double number(std::size_t index) const {
    if (type_.scalar != Scalar::f32) return load_number(type_.scalar, &bytes_[index * width_]);
    float value = 0;
    std::memcpy(&value, &bytes_[index * sizeof value], sizeof value);
    return value;
  }

 private:
  std::string_view bytes_;
  std::string_view poison_;
  ElementType type_;
  std::size_t width_;
};

/// What a real type can resolve, and what is asked of it by default.
struct Precision {
  /// The gap between 1 and the next number.
  double epsilon = 0;
  double relative_tolerance = 0;
  /// Differences up to this are lost to underflow.
  double underflow = 0;
};

constexpr Precision precision_of(Scalar scalar) {
  if (scalar == Scalar::f16) return {0x1p-10, 1e-2, 0x1p-23};
  if (scalar == Scalar::f32) return {0x1p-23, 2e-4, 0x1p-126};
  return {0x1p-52, 1e-10, 0x1p-1022};
}

}  // namespace ocltune
