#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct SyntaxTree;

/// A parsed expression in the subset of Python that docs/expressions.md describes.
/// Cheap to copy, and safe to evaluate from several threads.
class Expression {
 public:
  /// The constant 0.
  Expression();
  /// Throws Error, quoting the text and naming the position.
  explicit Expression(std::string_view text);
  /// An expression whose text() parses back to `value`.
  static Expression constant(const Value& value);

  const std::string& text() const;
  /// The names that it reads from a scope, each once.
  const std::vector<std::string>& names() const;
  /// Throws Error, quoting the text: for an unknown name (with the nearest), a division by zero...
  Value evaluate(const Scope& scope) const;
  const SyntaxTree& tree() const { return *tree_; }

 private:
  std::shared_ptr<const SyntaxTree> tree_;
};

}  // namespace ocltune
