#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <vector>

#include "ocltune/space/constraints/rules.hpp"

namespace ocltune {

using Register = std::uint32_t;

/// A register holds a number below 2^53, where doubles and integers agree, or one of these.
constexpr double no_result = std::numeric_limits<double>::infinity();
/// Only the syntax tree can say: a word, a list, a large number, a rare operation.
constexpr double undecided = std::numeric_limits<double>::quiet_NaN();

/// The operation `name` looks up the level of parameter `left` in the table that starts at `right`.
struct Instruction {
  Operation operation;
  Register result;
  Register left;
  Register right;
  /// For `choose`.
  Register condition = 0;
};

/// The checks as straight-line code on numbers, much faster than their syntax trees.
/// Whatever depends on a single parameter is a table.
class Program {
 public:
  explicit Program(const Rules& rules);

  /// Constants are in place.
  const std::vector<double>& initial_registers() const { return registers_; }
  const ParameterSet& reads(Register result) const { return reads_[result]; }
  Register result_of_check(std::size_t check) const { return check_results_[check]; }
  /// One that stays undecided, where the node has none of its own.
  Register result_of_node(const SyntaxTree& tree, NodeIndex node) const;

  /// The instructions that these checks need, in order.
  std::vector<Instruction> code_for(std::span<const std::size_t> checks) const;
  void run(std::span<const Instruction> code, const Point& point, double* registers) const;

 private:
  class Compiler;

  std::vector<Instruction> code_;
  std::vector<double> registers_;
  std::vector<ParameterSet> reads_;
  std::vector<double> tables_;
  std::vector<Register> check_results_;
  std::map<const SyntaxTree*, std::vector<Register>> node_results_;
};

}  // namespace ocltune
