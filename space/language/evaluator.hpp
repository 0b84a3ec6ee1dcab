#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "ocltune/space/language/syntax_tree.hpp"

namespace ocltune {

constexpr std::size_t max_evaluation_steps = 2'000'000;

/// What one evaluation has used, with the defines that it looks up.
struct Effort {
  std::size_t steps = 0;
  int depth = 0;
};

using LookUp = std::function<Value(const std::string& name)>;

/// Throws NoResult or Error, without quoting the expression.
Value evaluate_node(const SyntaxTree& tree, NodeIndex node, const LookUp& look_up, Effort& effort);

}  // namespace ocltune
