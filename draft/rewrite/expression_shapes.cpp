#include <algorithm>
#include <cstdlib>

#include "ocltune/draft/rewrite/shapes.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;
using Range = Shape::Range;

/// It keeps every product of a stride and a lane within an int.
constexpr std::int64_t max_stride = 1 << 20;
constexpr Shape varying{Shape::Kind::varying};

bool counts_up(const Shape& shape) {
  return shape.is_nearly_linear || (shape.kind == Shape::Kind::linear && shape.stride == 1);
}

Shape scaled(Shape shape, std::int64_t factor) {
  if (shape.is_scalar() || factor == 1) return shape;
  if (shape.kind == Shape::Kind::varying || factor > max_stride || factor < -max_stride ||
      std::abs(shape.stride * factor) > max_stride) {
    return varying;
  }
  return {Shape::Kind::linear, shape.stride * factor, std::max(shape.range, Range::exact)};
}

Shape sum(const Shape& one, const Shape& other) {
  const Shape::Kind kind = std::max(one.kind, other.kind);
  if (kind == Shape::Kind::varying) {
    return {.kind = kind, .is_nearly_linear = counts_up(one) || counts_up(other)};
  }
  if (kind != Shape::Kind::linear) return {kind};
  const std::int64_t stride = one.stride + other.stride;
  if (std::abs(stride) > max_stride) return varying;
  return {kind, stride, std::max({one.range, other.range, Range::exact})};
}

/// Signed arithmetic never overflows in a valid kernel, but unsigned arithmetic may.
Shape computed_in(const Type& type, Shape shape) {
  if (shape.kind == Shape::Kind::linear && is_unsigned(type.element.scalar)) {
    shape.range = Range::wraps;
  }
  return shape;
}

/// An index as wide as an address wraps as the address does, which does no harm.
Shape offset(Shape index, const Type& type, std::size_t element_bytes) {
  if (index.kind == Shape::Kind::linear && type.bytes == 8) index.range = Range::exact;
  return scaled(index, static_cast<std::int64_t>(element_bytes));
}

Shape converted(Shape shape, const Type& from, const Type& to) {
  if (shape.is_scalar() || (from.kind == Type::Kind::pointer && to.kind == from.kind)) return shape;
  const Shape lost{.kind = Shape::Kind::varying,
                   .is_nearly_linear = counts_up(shape) && to.is_integer()};
  if (shape.kind == Shape::Kind::varying || !is_wide_integer(from) || !is_wide_integer(to)) {
    return lost;
  }
  if (to.bytes > from.bytes) return shape.range == Range::wraps ? lost : shape;
  if (shape.range != Range::id && to.element.scalar != from.element.scalar) {
    shape.range = Range::wraps;
  }
  return shape;
}

}  // namespace

bool is_wide_integer(const Type& type) { return type.is_integer() && type.bytes >= 4; }

bool has_vector_form(const Type& type) {
  return type.kind == Type::Kind::boolean || (type.kind == Type::Kind::number && type.has_element &&
                                              type.element.scalar != Scalar::f16);
}

Shape Shapes::of_operands(const Node& node) const {
  Shape result;
  bool has_counter = false;
  for (const Node& child : node.children) {
    const Shape shape = of(child);
    result.kind = std::max(result.kind, shape.is_scalar() ? shape.kind : Shape::Kind::varying);
    has_counter |= counts_up(shape);
  }
  const bool limits = node.kind == Kind::conditional || node.text == "clamp" ||
                      node.text == "min" || node.text == "max" || node.text == "abs" ||
                      node.text == "%" || (node.kind == Kind::binary && node.text == "&");
  result.is_nearly_linear = has_counter && limits && node.type.is_integer();
  return result;
}

Shape Shapes::of_binary(const Node& node) const {
  const std::string& operation = node.text;
  const bool adds = operation == "+" || operation == "-";
  const int sign = operation == "-" ? -1 : 1;
  if (adds && node.type.kind == Type::Kind::pointer) {
    const bool is_first = node[0].type.kind == Type::Kind::pointer;
    const Node& index = node[is_first ? 1 : 0];
    return sum(of(node[is_first ? 0 : 1]),
               scaled(offset(of(index), index.type, node.type.bytes), sign));
  }
  if (!is_wide_integer(node.type) || !node[0].type.is_integer()) return of_operands(node);
  if (adds) return computed_in(node.type, sum(of(node[0]), scaled(of(node[1]), sign)));
  if (operation == "*" && (node[0].has_number || node[1].has_number)) {
    const std::size_t factor = node[0].has_number ? 0 : 1;
    return computed_in(node.type, scaled(of(node[1 - factor]), node[factor].number));
  }
  if (operation == "<<" && node[1].has_number && node[1].number >= 0 && node[1].number < 16) {
    Shape shape = scaled(of(node[0]), 1 << node[1].number);
    if (shape.kind == Shape::Kind::linear) shape.range = Range::wraps;
    return shape;
  }
  if (is_assumed(node)) return operation == "%" ? of(node[0]) : Shape{Shape::Kind::row};
  return of_operands(node);
}

Shape Shapes::of_call(const Node& node) const {
  if ((node.text != "mad24" && node.text != "mul24") || !node.type.is_integer() ||
      program_.find(node.text) != nullptr) {
    return of_operands(node);
  }
  const Shape product = of_binary({Kind::binary, "*", node.type, {node[0], node[1]}});
  return node.text == "mul24" ? product : computed_in(node.type, sum(product, of(node[2])));
}

Shape Shapes::of(const Node& expression) const {
  if (expression.kind == Kind::variable) {
    const auto found = variables_.find(expression.variable);
    return found == variables_.end() ? Shape{} : found->second;
  }
  if (expression.kind == Kind::cast) {
    return converted(of(expression[0]), expression[0].type, expression.type);
  }
  if (expression.kind == Kind::binary) return of_binary(expression);
  if (expression.kind == Kind::call) return of_call(expression);
  const bool points =
      expression.kind == Kind::decay || (expression.kind == Kind::prefix && expression.text == "&");
  return points && private_root(program_, expression[0]) < 0 ? address(expression[0])
                                                             : of_operands(expression);
}

Shape Shapes::address(const Node& place) const {
  if (place.kind == Kind::subscript) {
    return sum(of(place[0]), offset(of(place[1]), place[1].type, place[0].type.bytes));
  }
  if (place.kind == Kind::prefix || (place.kind == Kind::member && place.text.starts_with("->"))) {
    return of(place[0]);
  }
  if (place.kind == Kind::member || place.kind == Kind::swizzle) return address(place[0]);
  return of_operands(place);
}

bool Shapes::is_contiguous(const Node& place) const {
  const bool is_element =
      place.kind == Kind::subscript || (place.kind == Kind::prefix && place.text == "*");
  if (!is_element || place.type.kind != Type::Kind::number || private_root(program_, place) >= 0) {
    return false;
  }
  const Shape shape = address(place);
  return shape.kind == Shape::Kind::linear &&
         shape.stride == static_cast<std::int64_t>(place.type.bytes);
}

bool Shapes::may_be_contiguous(const Node& place) const {
  return place.kind == Kind::subscript && place.type.kind == Type::Kind::number &&
         private_root(program_, place) < 0 && of(place[0]).is_scalar() &&
         of(place[1]).is_nearly_linear && is_wide_integer(place[1].type);
}

}  // namespace ocltune::syntax
