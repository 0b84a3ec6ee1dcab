// How a row of merged items calls built-in functions.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ocltune/draft/rewrite/math_functions.hpp"
#include "ocltune/draft/rewrite/row_code.hpp"

namespace ocltune::syntax {
namespace {

/// For a conversion of each component, its name for vectors of OT_WIDTH; else empty.
std::string sized_conversion(const Node& call) {
  const ElementType type = call.type.element;
  for (const std::string verb : {"convert_", "as_"}) {
    if (!call.text.starts_with(verb + type.name())) continue;
    if (call[0].type.kind != Type::Kind::number || call[0].type.element.lanes != type.lanes) break;
    return fmt::format("OT_SIZED({}{}, {})", verb, scalar_name(type.scalar),
                       call.text.substr(verb.size() + type.name().size()));
  }
  return "";
}

}  // namespace

/// The products are rounded and then summed in pairs, as PoCL and Intel's runtime do it.
RowCode::Parts RowCode::geometry(const Node& node, const std::string& mask) {
  const std::string type = vector_type(node.type);
  Parts left = named_parts(node[0], mask);
  Parts right = node.children.size() > 1 ? named_parts(node[1], mask) : left;
  Parts terms;
  for (std::size_t index = 0; index < left.size(); ++index) {
    if (node.text.ends_with("distance")) {
      left[index] = right[index] = named(type, left[index] + " - " + right[index]);
    }
    terms.push_back(named(type, left[index] + " * " + right[index]));
  }
  if (terms.size() == 4) terms = {terms[0], terms[1], "(" + terms[2] + " + " + terms[3] + ")"};
  const std::string sum = named(type, fmt::format("{}", fmt::join(terms, " + ")));
  const std::string active = mask.empty() ? "((ot_int)(-1))" : mask;
  std::string test = "OT_VECTOR_MATH";
  if (node.text != "dot") {
    // The driver scales what would overflow or lose digits.
    test += fmt::format(" && OT_ALL(~{1} | (OT_MASK({0} >= FLT_MIN) & OT_MASK({0} <= FLT_MAX)))",
                        sum, active);
  }
  Parts parts = new_parts(node.type);
  lines_ += fmt::format("if ({}) {{\n", test);
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const std::string function = node.text.ends_with("normalize")
                                     ? left[index] + " * rsqrt"
                                     : (node.text == "dot" ? "" : "sqrt");
    lines_ += fmt::format("{} = {}({});\n", parts[index], function, sum);
  }
  lines_ += fmt::format("}} else {{\n{}}}\n", gather(node, parts, active));
  return parts;
}

RowCode::Parts RowCode::call_on_lanes(const Node& node, const std::string& mask) {
  std::vector<Parts> given;
  for (const Node& argument : node.children) given.push_back(named_parts(argument, mask));
  const std::string conversion = sized_conversion(node);
  const std::string type = vector_type(node.type);
  const std::string_view scalar = scalar_name(node.type.element.scalar);
  const int level = vector_math_level(node.text);
  Parts parts;
  for (std::size_t index = 0; index < node.type.element.lanes; ++index) {
    Parts vectors;
    Parts elements;
    for (const Parts& argument : given) {
      vectors.push_back(argument[argument.size() == 1 ? 0 : index]);
      elements.push_back(fmt::format("OT_ELEMENT({}, {})", scalar, vectors.back()));
    }
    const std::string whole = fmt::format("{}({})", conversion.empty() ? node.text : conversion,
                                          fmt::join(vectors, ", "));
    parts.push_back(named(type, level == 0 ? whole : "0"));
    if (level == 0) continue;
    lines_ += fmt::format(
        "if (OT_VECTOR_MATH >= {0}) {1} = {2};\n"
        "else OT_VECTOR_LOOP OT_ELEMENT({3}, {1}) = {4}({5});\n",
        level, parts.back(), whole, scalar, node.text, fmt::join(elements, ", "));
  }
  return parts;
}

std::optional<RowCode::Parts> RowCode::call(const Node& node, const std::string& mask) {
  const ElementType type = node.type.element;
  if (program_.find(node.text) != nullptr) return std::nullopt;
  if (node.text == "convert_" + type.name()) return operand(node[0], type, mask);
  if (is_geometric_function(node.text)) return geometry(node, mask);
  if (is_exact_function(node.text) || vector_math_level(node.text) > 0 ||
      !sized_conversion(node).empty()) {
    return call_on_lanes(node, mask);
  }
  return std::nullopt;
}

}  // namespace ocltune::syntax
