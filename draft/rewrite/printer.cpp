#include "ocltune/draft/rewrite/printer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "ocltune/draft/rewrite/math_functions.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// The compiler makes an implicit conversion again, so it is not printed.
bool is_invisible(const Node& node) {
  return node.kind == Kind::decay || (node.kind == Kind::cast && node.text.empty());
}

const Node& visible(const Node& node) { return is_invisible(node) ? visible(node[0]) : node; }

/// Higher binds more tightly. Operators whose order few people remember share the lowest rank.
int rank(const std::string& binary) {
  if (binary == "*" || binary == "/" || binary == "%") return 3;
  if (binary == "+" || binary == "-") return 2;
  constexpr std::array comparisons = {"<", ">", "<=", ">=", "==", "!="};
  return std::ranges::count(comparisons, binary) > 0 ? 1 : 0;
}

}  // namespace

std::string Printer::joined(const std::vector<Node>& nodes) const {
  std::string text;
  for (const Node& node : nodes) text += (text.empty() ? "" : ", ") + expression(node);
  return text;
}

std::string Printer::operand(const Node& node) const {
  const Node& shown = visible(node);
  constexpr std::array tight = {Kind::constant, Kind::symbol,  Kind::variable, Kind::subscript,
                                Kind::member,   Kind::swizzle, Kind::call};
  const std::string text = expression(shown);
  return std::ranges::count(tight, shown.kind) > 0 ? text : "(" + text + ")";
}

std::string Printer::term(const Node& node, const std::string& parent_operator) const {
  const Node& shown = visible(node);
  // A shift has the lowest rank, but it binds more tightly than a comparison.
  const bool shifts = parent_operator == "<<" || parent_operator == ">>";
  const bool binds =
      shown.kind == Kind::binary && !shifts && rank(shown.text) > rank(parent_operator);
  return binds ? expression(shown) : operand(shown);
}

std::string Printer::expression(const Node& node) const {
  if (const auto text = replacement_ ? replacement_(node) : std::nullopt) return *text;
  if (is_invisible(node)) return expression(node[0]);
  switch (node.kind) {
    case Kind::variable:
      return program_.variables[node.variable].name;
    case Kind::prefix:
      return node.text + operand(node[0]);
    case Kind::postfix:
    case Kind::member:
      return operand(node[0]) + node.text;
    case Kind::binary:
      if (node.text == ",") return "(" + joined(node.children) + ")";
      return fmt::format("{} {} {}", term(node[0], node.text), node.text, term(node[1], node.text));
    case Kind::assignment:
      return fmt::format("{} {} {}", expression(node[0]), node.text, expression(node[1]));
    case Kind::conditional:
      return fmt::format("{} ? {} : {}", term(node[0], ""), term(node[1], ""), term(node[2], ""));
    case Kind::cast:
      return fmt::format("({})({})", node.text, expression(node[0]));
    case Kind::subscript:
      return fmt::format("{}[{}]", operand(node[0]), expression(node[1]));
    case Kind::swizzle:
      return operand(node[0]) + "." + node.text;
    case Kind::vector:
      return fmt::format("({})({})", node.type.element.name(), joined(node.children));
    case Kind::list:
      return (node.text.empty() ? "{" : "(" + node.text + "){") + joined(node.children) + "}";
    case Kind::call:
      return fmt::format("{}({})", node.text, joined(node.children));
    default:
      return node.text;
  }
}

std::string Printer::extents(const Variable& variable) const {
  std::string text;
  for (const Node& extent : variable.extents) {
    text += "[" + (extent.has_number ? std::to_string(extent.number) : expression(extent)) + "]";
  }
  return text;
}

std::string Printer::declaration(const Variable& variable, const std::string& suffix) const {
  std::string name = variable.name + suffix + extents(variable);
  if (variable.type.is_volatile) name = "volatile " + name;
  if (variable.type.kind == Type::Kind::sampler) name = "const " + name;
  std::string text = variable.declarator;
  text.replace(text.find('@'), 1, space_keyword(variable.space) + name);
  if (variable.alignment == 0) return text;
  return fmt::format("{} __attribute__((aligned({})))", text, variable.alignment);
}

std::string Printer::statements(const Node& block) const {
  std::string text;
  for (const Node& inner : block.children) text += statement(inner);
  return text;
}

std::string Printer::loop(const Node& node) const {
  if (node.text == "do") {
    return fmt::format("{}do {{\n{}}} while ({});\n", unroll_line(node), statements(node[2]),
                       expression(node[1]));
  }
  const std::string text =
      fmt::format("{}for (; {}; {}) {{\n{}}}\n", unroll_line(node), expression(node[1]),
                  joined(node[3].children), statements(node[2]));
  return node[0].children.empty() ? text : "{\n" + statements(node[0]) + text + "}\n";
}

std::string Printer::statement(const Node& node) const {
  if (node.is_expression()) return expression(node) + ";\n";
  if (const auto text = replacement_ ? replacement_(node) : std::nullopt) return *text;
  const std::string value =
      node.children.empty() || !node[0].is_expression() ? "" : " " + expression(node[0]);
  switch (node.kind) {
    case Kind::declaration: {
      const Variable& variable = program_.variables[node.variable];
      const bool is_const = variable.type.is_const && variable.type.kind != Type::Kind::pointer &&
                            variable.type.kind != Type::Kind::sampler;
      return fmt::format("{}{}{}{};\n", is_const ? "const " : "", declaration(variable),
                         value.empty() ? "" : " =", value);
    }
    case Kind::branch:
      return fmt::format("if ({}) {{\n{}{}{}}}\n", value.substr(1), statements(node[1]),
                         node[2].children.empty() ? "" : "} else {\n", statements(node[2]));
    case Kind::loop:
      return loop(node);
    case Kind::switch_on:
      return fmt::format("switch ({}) {{\n{}}}\n", value.substr(1), statements(node[1]));
    case Kind::label:
      return node.text + value + ":;\n";
    case Kind::jump:
    case Kind::verbatim:
      return node.text + value + ";\n";
    default:
      return node.children.empty() ? "" : "{\n" + statements(node) + "}\n";
  }
}

bool takes_unroll_factor(const Node& loop) {
  return loop.kind == Kind::loop && !loop.has_number && !any_node(loop[2], [](const Node& inner) {
           return inner.kind == Kind::loop || inner.text.ends_with("barrier") ||
                  is_long_call(inner);
         });
}

std::string unroll_line(const Node& loop) {
  if (takes_unroll_factor(loop)) return "OT_UNROLL\n";
  if (!loop.has_number) return "";
  return loop.number == 0 ? "#pragma unroll\n" : fmt::format("#pragma unroll {}\n", loop.number);
}

std::string space_keyword(AddressSpace space) {
  return std::array{"", "__global ", "__local ", "__constant ", ""}.at(static_cast<int>(space));
}

std::string indented(const std::string& code) {
  std::string text;
  std::size_t depth = 0;
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with('}') && depth > 0) --depth;
    if (!line.empty() && !line.starts_with('#')) text.append(2 * depth, ' ');
    text += line + "\n";
    if (line.ends_with('{')) ++depth;
  }
  return text;
}

}  // namespace ocltune::syntax
