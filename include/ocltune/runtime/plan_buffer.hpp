#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ocltune/runtime/element_type.hpp"
#include "ocltune/space/expression.hpp"

namespace ocltune {

struct Fill {
  enum class Kind { none, random, range, constant, file, command, formula };
  Kind kind = Kind::none;
  /// The constant, or the range's ends.
  std::vector<Expression> values;
  std::string file;
  std::vector<std::string> command;
  /// Over the sizes and the index `i`.
  Expression formula;
};

/// How an image's pixels are stored, beyond their type.
struct PixelFormat {
  /// The kernel reads integer channels as real numbers.
  bool normalized = false;
  /// "BGRA" and so on. Empty: R, RG or RGBA by the type's lanes, or RGB for a packed pixel.
  std::string channel_order;
  /// "565", "555" or "101010", where one integer holds all channels.
  std::string packed;
};

/// An element passes if |actual - expected| <= max(absolute, relative * |expected|).
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  /// The bound is the sum of the two, as in numpy.allclose.
  bool adds = false;
};

/// An output's `compare` key.
struct CompareRule {
  enum class Form { elements, unordered, sum };
  Form form = Form::elements;
  /// How many leading elements count. It may use parameters.
  std::optional<Expression> count;
  /// The elements that are left out: ranges without their upper ends, or a condition on the
  /// index `i`. They use no parameters.
  std::vector<std::pair<Expression, Expression>> except_ranges;
  std::optional<Expression> except_where;
  /// For `unordered`: so many elements in a row stay together.
  std::size_t record = 1;
};

/// A buffer or an image, as far as running a plan and comparing two runs need to know it.
struct PlanBuffer {
  std::string name;
  ElementType type;
  /// The elements, or all of an image's pixels.
  Expression count;
  /// An image's width, height and depth, as far as it has them; empty for a plain buffer.
  std::vector<Expression> image;
  /// Set for an array of images.
  std::optional<Expression> layers;
  /// It is an image1d_buffer_t.
  bool is_image_buffer = false;
  PixelFormat pixels;
  Fill fill;
  bool output = false;
  bool scratch = false;
  /// It is scratch only because a loop swaps or clears it, so it may also be an input.
  bool scratch_is_implied = false;
  std::optional<Tolerance> tolerance;
  CompareRule compare;
  /// Gives the real type that a configuration keeps it in, where that need not be `type`.
  std::optional<Expression> stored_as;

  bool is_writable() const { return output || scratch; }
};

}  // namespace ocltune
