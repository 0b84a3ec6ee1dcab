#include "ocltune/space/constraints/checker.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/space/language/operators.hpp"

namespace ocltune {

OutOfWork::OutOfWork()
    : Error(
          "the constraints take too long to search; split them into ones that each read fewer "
          "parameters, or shorten the lists of values") {}

LevelFilter::LevelFilter(const Rules& rules, const Program& program, std::size_t filtered,
                         std::vector<std::size_t> indices)
    : parameter(filtered), checks(std::move(indices)) {
  for (const std::size_t check : checks) inputs |= rules.checks()[check].reads;
  inputs.reset(parameter);
  for (const Instruction& instruction : program.code_for(checks)) {
    (program.reads(instruction.result)[parameter] ? code_each_level : code_once)
        .push_back(instruction);
  }
}

void Checker::run(std::span<const Instruction> code, const Point& point) {
  spend(code.size() + 2);
  program_.run(code, point, registers_.data());
}

std::optional<Value> Checker::evaluate(const SyntaxTree& tree, NodeIndex node, const Point& point) {
  constexpr std::size_t work_of_a_step = 12;
  constexpr std::size_t work_of_a_throw = 3000;
  Effort effort;
  std::optional<Value> value;
  try {
    value = rules_.evaluate(tree, node, point, effort);
  } catch (const Error&) {
    spend(work_of_a_throw);
  }
  spend(work_of_a_step * effort.steps);
  return value;
}

inline bool Checker::passes(std::size_t check, const Point& point) {
  const Check& rule = rules_.checks()[check];
  if (rule.kind == Check::Kind::when && point[rule.parameter] == 0) return true;
  const bool needs_truth = rule.kind != Check::Kind::define;
  const double result = registers_[program_.result_of_check(check)];
  if (!std::isnan(result)) return result != no_result && (result != 0 || !needs_truth);
  const std::optional<Value> value = evaluate(rule.expression.tree(), rule.node, point);
  return value && (!needs_truth || value->truth());
}

inline bool Checker::all_pass(const std::vector<std::size_t>& checks, const Point& point) {
  work_ += checks.size();
  for (const std::size_t check : checks) {
    if (!passes(check, point)) return false;
  }
  return true;
}

bool Checker::passes(const CheckList& list, const Point& point) {
  run(list.code, point);
  return all_pass(list.checks, point);
}

std::vector<std::size_t> Checker::failures(const CheckList& list, const Point& point) {
  run(list.code, point);
  std::vector<std::size_t> failed = list.checks;
  std::erase_if(failed, [&](std::size_t check) { return passes(check, point); });
  return failed;
}

void Checker::allowed_levels(const LevelFilter& filter, Point& point, std::vector<Level>& allowed) {
  allowed.clear();
  run(filter.code_once, point);
  const std::size_t levels = rules_.levels(filter.parameter);
  for (std::size_t level = 0; level < levels; ++level) {
    point[filter.parameter] = static_cast<Level>(level);
    run(filter.code_each_level, point);
    if (all_pass(filter.checks, point)) allowed.push_back(static_cast<Level>(level));
  }
}

double Checker::number(const SyntaxTree& tree, NodeIndex node, const Point& point) {
  const double result = registers_[program_.result_of_node(tree, node)];
  if (!std::isnan(result)) return result;
  const std::optional<Value> value = evaluate(tree, node, point);
  return value && value->is_number() ? value->number() : no_result;
}

double Checker::distance_from_true(const SyntaxTree& tree, NodeIndex node, const Point& point) {
  spend(10);
  const Operation operation = tree.nodes[node].operation;
  const std::vector<NodeIndex>& operands = tree.nodes[node].operands;
  if (operation == Operation::logical_and || operation == Operation::logical_or) {
    const double left = distance_from_true(tree, operands[0], point);
    const double right = distance_from_true(tree, operands[1], point);
    return operation == Operation::logical_and ? left + right : std::min(left, right);
  }
  if (operation >= Operation::equal && operation <= Operation::greater_equal) {
    const double gap = number(tree, operands[0], point) - number(tree, operands[1], point);
    // The logarithm keeps a constraint on large numbers from drowning the others.
    if (std::isfinite(gap)) {
      return apply_binary(operation, gap, 0).truth() ? 0 : 1 + std::log1p(std::abs(gap));
    }
  }
  const double truth = number(tree, node, point);
  return truth != 0 && truth != no_result ? 0 : 1;
}

double Checker::violation(const CheckList& list, const Point& point) {
  run(list.code, point);
  work_ += list.checks.size();
  double total = 0;
  for (const std::size_t check : list.checks) {
    const Check& rule = rules_.checks()[check];
    // Where only the syntax tree can decide, the distance saves a second evaluation.
    const bool is_slow = rule.kind == Check::Kind::constraint &&
                         std::isnan(registers_[program_.result_of_check(check)]);
    if (!is_slow && passes(check, point)) continue;
    const double distance = distance_from_true(rule.expression.tree(), rule.node, point);
    if (distance > 0 || !passes(check, point)) total += std::max(1.0, distance);
  }
  return total;
}

}  // namespace ocltune
