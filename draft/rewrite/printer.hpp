#pragma once

#include <functional>
#include <optional>
#include <string>

#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// Turns a tree back into OpenCL C, without indentation.
class Printer {
 public:
  /// Gives the text that stands in place of a node, if any. For an expression, that text must need
  /// no parentheses.
  using Replacement = std::function<std::optional<std::string>(const Node&)>;

  explicit Printer(const Program& program, Replacement replacement = {})
      : program_(program), replacement_(std::move(replacement)) {}

  std::string expression(const Node& node) const;
  /// In parentheses, unless it binds as tightly as a name does.
  std::string operand(const Node& node) const;
  /// Whole lines.
  std::string statement(const Node& node) const;
  /// Without the braces around them.
  std::string statements(const Node& block) const;
  /// `suffix` follows the name, before the variable's own extents.
  std::string declaration(const Variable& variable, const std::string& suffix = "") const;
  std::string extents(const Variable& variable) const;

 private:
  std::string joined(const std::vector<Node>& nodes) const;
  std::string term(const Node& node, const std::string& parent_operator) const;
  std::string loop(const Node& node) const;

  const Program& program_;
  Replacement replacement_;
};

/// The line before a loop that unrolls it, as its own hint or the macro OT_UNROLL says.
std::string unroll_line(const Node& loop);
/// Whether that line is OT_UNROLL: the loop is innermost and short, and has no hint.
bool takes_unroll_factor(const Node& loop);

/// "__global ", or nothing for the default.
std::string space_keyword(AddressSpace space);

/// Indents each line by the braces that are open.
std::string indented(const std::string& code);

}  // namespace ocltune::syntax
