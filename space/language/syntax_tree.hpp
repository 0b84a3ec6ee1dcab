#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

constexpr std::size_t max_expression_length = 1'000'000;
/// Of brackets, signs and clauses.
constexpr int max_nesting = 100;
/// Of operations that each use the last one's result, as in a long sum.
constexpr int max_tree_height = 500;

enum class Operation : std::uint8_t {
  constant,
  name,
  loop_variable,
  list,
  call,
  subscript,
  /// Its one operand is a chain of clauses that ends in the element.
  comprehension,
  /// The list to walk, and the rest of the chain.
  for_clause,
  /// The condition, and the rest of the chain.
  if_clause,
  /// The condition, the result if it holds, and the result otherwise.
  choose,
  logical_and,
  logical_or,
  logical_not,
  negate,
  keep_sign,
  invert,
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
};

struct Function;
using NodeIndex = std::uint32_t;

struct SyntaxNode {
  Operation operation = Operation::constant;
  std::vector<NodeIndex> operands;
  /// A constant, or a name as a word.
  Value value;
  const Function* function = nullptr;
  /// Of a loop variable, and of the clause that sets it.
  std::uint32_t variable = 0;
  int height = 1;
};

/// Each node follows its operands. `a < b < c` is `a < b and b < c`, with one node for `b`.
struct SyntaxTree {
  std::string text;
  std::vector<SyntaxNode> nodes;
  NodeIndex root = 0;
  std::vector<std::string> names;
  std::uint32_t loop_variables = 0;
};

/// Throws Error, naming the position.
SyntaxTree parse_expression(std::string_view text);

}  // namespace ocltune
