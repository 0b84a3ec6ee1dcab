#include "ocltune/space/expression.hpp"

#include "ocltune/space/error.hpp"
#include "ocltune/space/language/evaluator.hpp"
#include "ocltune/space/language/operators.hpp"

namespace ocltune {
namespace {

std::string in_context(std::string_view text, const Error& error) {
  return "in " + in_quotes(text) + ": " + error.what();
}

std::shared_ptr<const SyntaxTree> constant_tree(const Value& value) {
  return std::make_shared<const SyntaxTree>(
      SyntaxTree{to_literal(value), {SyntaxNode{Operation::constant, {}, value}}});
}

}  // namespace

Expression::Expression() : tree_(constant_tree(0)) {}

Expression::Expression(std::string_view text) {
  try {
    tree_ = std::make_shared<const SyntaxTree>(parse_expression(text));
  } catch (const Error& error) {
    throw Error(in_context(text, error));
  }
}

Expression Expression::constant(const Value& value) {
  Expression expression;
  expression.tree_ = constant_tree(value);
  return expression;
}

const std::string& Expression::text() const { return tree_->text; }

const std::vector<std::string>& Expression::names() const { return tree_->names; }

Value Expression::evaluate(const Scope& scope) const {
  try {
    // A slip of the pen shows even in a branch that is not taken.
    for (const std::string& name : names()) {
      if (!scope.contains(name)) throw unknown_name("name", name, names_of(scope));
    }
    const LookUp look_up = [&](const std::string& name) { return scope.find(name)->second; };
    Effort effort;
    return evaluate_node(*tree_, tree_->root, look_up, effort);
  } catch (const NoResult& error) {
    throw NoResult(in_context(text(), error));
  } catch (const Error& error) {
    throw Error(in_context(text(), error));
  }
}

}  // namespace ocltune
