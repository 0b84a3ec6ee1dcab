#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "ocltune/space/language/syntax_tree.hpp"

namespace ocltune {

constexpr std::size_t max_evaluation_steps = 2'000'000;
/// With the steps on items that a comprehension leaves out, which take time but no memory.
constexpr std::size_t max_filtering_steps = 20'000'000;

/// What one evaluation has used, with the defines that it looks up.
struct Effort {
  std::size_t steps = 0;
  /// Those of `steps` that went into items which a comprehension left out.
  std::size_t left_out_steps = 0;
  int depth = 0;
};

using LookUp = std::function<Value(const std::string& name)>;

/// Throws NoResult or Error, without quoting the expression.
Value evaluate_node(const SyntaxTree& tree, NodeIndex node, const LookUp& look_up, Effort& effort);

}  // namespace ocltune
