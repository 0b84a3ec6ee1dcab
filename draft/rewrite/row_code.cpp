#include "ocltune/draft/rewrite/row_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

bool is_comparison(const Node& node) {
  static const std::set<std::string> operators = {"<", ">", "<=", ">=", "==", "!="};
  return node.kind == Kind::binary && operators.contains(node.text);
}

bool is_logical(const Node& node) {
  return node.text == "&&" || node.text == "||" || (node.kind == Kind::prefix && node.text == "!");
}

/// Clang fuses such a product with the sum that it stands in.
bool is_real_product(const Node& node) {
  if (!is_real(node.type.element.scalar)) return false;
  const bool passes_on = node.kind == Kind::cast
                             ? node[0].type.element.name() == node.type.element.name()
                             : node.kind == Kind::prefix && node.text == "-";
  return passes_on ? is_real_product(node[0]) : node.kind == Kind::binary && node.text == "*";
}

std::string both(const std::string& mask, const std::string& condition) {
  return mask.empty() ? condition : fmt::format("({} & {})", mask, condition);
}

}  // namespace

RowCode::Parts RowCode::named_parts(const Node& node, const std::string& mask) {
  Parts parts = value(node, mask);
  for (std::string& part : parts) part = named(vector_type(node.type), part);
  return parts;
}

RowCode::Parts RowCode::operand(const Node& node, ElementType as, const std::string& mask) {
  const bool spreads = node.type.element.lanes != as.lanes;
  Parts parts = spreads ? named_parts(node, mask) : value(node, mask);
  const std::string type = vector_type(number_type(as));
  for (std::string& part : parts) {
    if (type != vector_type(node.type)) part = fmt::format("OT_CONVERT({}, {})", type, part);
  }
  if (spreads) parts = Parts(as.lanes, parts[0]);
  return parts;
}

/// A value that all lanes share, or that follows from the first lane's.
RowCode::Parts RowCode::shared(const Node& node, const std::string& mask) {
  const std::string scalar = node.type.element.name();
  const std::string type = vector_type(node.type);
  std::string first = item("0").expression(node);
  // A vector would take a bool as -1, so the conversions that C makes unseen are spelled out.
  if (node.type.kind == Type::Kind::boolean) {
    first = fmt::format("({}) ? 1 : 0", first);
  } else if (node.kind == Kind::cast && node[0].type.kind == Type::Kind::boolean) {
    first = fmt::format("({})({})", scalar, first);
  }
  if (!mask.empty() && may_fault(program_, node)) {
    first = fmt::format("OT_ANY({0}) ? ({1})({2}) : ({1})(0)", mask, scalar, first);
  }
  const Shape shape = shapes_.of(node);
  if (shape.kind == Shape::Kind::linear) {
    return {fmt::format("OT_LINEAR({}, {}, {})", type, first, shape.stride)};
  }
  if (node.type.element.lanes == 1) return {fmt::format("(({})({}))", type, first)};
  const std::string whole = named(scalar, first);
  Parts parts;
  for (std::size_t index = 0; index < node.type.element.lanes; ++index) {
    parts.push_back(fmt::format("(({})({}.s{:x}))", type, whole, index));
  }
  return parts;
}

std::string RowCode::condition(const Node& node, const std::string& mask) {
  const bool has_vectors = std::ranges::all_of(
      node.children, [](const Node& child) { return has_vector_form(child.type); });
  if (!shapes_.of(node).is_scalar()) {
    if (node.kind == Kind::cast && node.type.kind == Type::Kind::boolean) {
      return condition(node[0], mask);
    }
    if (is_comparison(node) && has_vectors) {
      const std::string left = value(node[0], mask)[0];
      return fmt::format("OT_MASK({} {} {})", left, node.text, value(node[1], mask)[0]);
    }
    if (is_logical(node)) {
      const std::string first = named("ot_int", condition(node[0], mask));
      if (node.text == "!") return "~" + first;
      const bool needs_both = node.text == "&&";
      return fmt::format("({} {} {})", first, needs_both ? "&" : "|",
                         condition(node[1], both(mask, needs_both ? first : "~" + first)));
    }
  }
  if (has_vector_form(node.type) && !is_comparison(node)) {
    return fmt::format("OT_MASK({} != ({})(0))", value(node, mask)[0], vector_type(node.type));
  }
  const Node truth{Kind::cast, "bool", {Type::Kind::boolean, {}, {Scalar::i32}}, {node}};
  return fmt::format("(-{})",
                     (shapes_.of(node).is_scalar() ? shared(truth, mask) : load(truth, mask))[0]);
}

/// An inactive item must not divide by 0 or -1.
std::string RowCode::divisor(const Node& node, const std::string& given, const std::string& mask) {
  if (mask.empty() || node[1].has_number) return given;
  const std::string type = vector_type(node.type);
  const std::string all = named(type, given);
  std::string safe = selection(node.type, mask, all, "(" + type + ")(1)");
  if (!shapes_.of(node[1]).is_scalar()) return safe;
  // A divisor that turns out to be a constant then stays one, which is many times as fast.
  return fmt::format("(OT_AT({0}, 0) > 0 ? {0} : {1})", all, safe);
}

std::optional<RowCode::Parts> RowCode::arithmetic(const Node& node, const std::string& mask) {
  const ElementType type = node.type.element;
  // Scalars narrower than an int would be promoted, and the components of a vector are not.
  if (size_of(type.scalar) < 4 || is_comparison(node) || is_logical(node) || node.text == ",") {
    return std::nullopt;
  }
  if (node.kind == Kind::cast) return arithmetic(node[0], mask);
  const auto term = [&](const Node& child) {
    const bool is_fused = (node.text == "+" || node.text == "-") && is_real_product(child);
    return is_fused ? arithmetic(child, mask).value() : operand(child, type, mask);
  };
  Parts parts = term(node[0]);
  const Parts right = node.kind == Kind::binary ? term(node[1]) : Parts();
  const bool divides = !is_real(type.scalar) && (node.text == "/" || node.text == "%");
  for (std::size_t index = 0; index < parts.size(); ++index) {
    if (right.empty()) {
      parts[index] = fmt::format("({}{})", node.text, parts[index]);
      continue;
    }
    const std::string second = divides ? divisor(node, right[index], mask) : right[index];
    parts[index] = fmt::format("({} {} {})", parts[index], node.text, second);
  }
  return parts;
}

RowCode::Parts RowCode::choice(const Node& node, const std::string& mask) {
  if (shapes_.of(node[0]).is_scalar() && (mask.empty() || !may_fault(program_, node[0]))) {
    Parts parts = new_parts(node.type);
    lines_ += fmt::format("if ({}) {{\n", item("0").expression(node[0]));
    for (const std::size_t side : {1, 2}) {
      const Parts values = operand(node[side], node.type.element, mask);
      for (std::size_t index = 0; index < parts.size(); ++index) {
        lines_ += fmt::format("{} = {};\n", parts[index], values[index]);
      }
      lines_ += side == 1 ? "} else {\n" : "}\n";
    }
    return parts;
  }
  const std::string test = named("ot_int", condition(node[0], mask));
  Parts parts = operand(node[1], node.type.element, both(mask, test));
  const Parts others = operand(node[2], node.type.element, both(mask, "~" + test));
  for (std::size_t index = 0; index < parts.size(); ++index) {
    parts[index] = selection(node.type, test, parts[index], others[index]);
  }
  return parts;
}

std::optional<RowCode::Parts> RowCode::operation(const Node& node, const std::string& mask) {
  const bool is_scalar = node.type.element.lanes == 1;
  const bool is_truth = is_comparison(node) || is_logical(node) ||
                        (node.kind == Kind::cast && node.type.kind == Type::Kind::boolean);
  if (is_truth && is_scalar) return {{fmt::format("({} & 1)", condition(node, mask))}};
  const auto fits = [](const Node& child) { return has_vector_form(child.type); };
  if (node.children.empty() || !std::ranges::all_of(node.children, fits)) return std::nullopt;
  Parts parts;
  switch (node.kind) {
    case Kind::cast:
      // A vector takes true as -1.
      if (node[0].type.kind == Type::Kind::boolean && !is_scalar) return std::nullopt;
      return operand(node[0], node.type.element, mask);
    case Kind::prefix:
    case Kind::binary:
      return arithmetic(node, mask);
    case Kind::conditional:
      return node[0].type.element.lanes == 1 ? std::optional(choice(node, mask)) : std::nullopt;
    case Kind::call:
      return call(node, mask);
    case Kind::swizzle: {
      const Parts whole = named_parts(node[0], mask);
      // The fourth component of a vector of three is undefined.
      for (const int index : node.components) parts.push_back(whole[index % whole.size()]);
      return parts;
    }
    case Kind::vector:
      for (const Node& child : node.children) {
        for (const std::string& part : named_parts(child, mask)) parts.push_back(part);
      }
      return parts;
    default:
      return std::nullopt;
  }
}

RowCode::Parts RowCode::value(const Node& node, const std::string& mask) {
  if (shapes_.of(node).kind != Shape::Kind::varying) return shared(node, mask);
  if (blocks_.contains(&node)) return {blocks_.at(&node) + "[ot_row][ot_step]"};
  const bool has_scalar_indices = !any_node(node, [&](const Node& inner) {
    return inner.kind == Kind::subscript && !shapes_.of(inner[1]).is_scalar();
  });
  if (auto parts = has_scalar_indices ? variable_parts(node, "0") : std::nullopt) {
    if (mask.empty() || !may_fault(program_, node)) return *parts;
    for (std::string& part : *parts) {
      part = fmt::format("(OT_ANY({}) ? {} : ({})(0))", mask, part, vector_type(node.type));
    }
    return *parts;
  }
  const std::optional<Parts> parts = operation(node, mask);
  return parts ? *parts : load(node, mask);
}

}  // namespace ocltune::syntax
