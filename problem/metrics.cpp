#include "ocltune/problem/metrics.hpp"

#include <cmath>
#include <vector>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/trial.hpp"
#include "ocltune/space/language/evaluator.hpp"

namespace ocltune {
namespace {

bool names_metric(const Problem& problem, const std::string& name) {
  return is_kernel_metric(name) && std::ranges::count(visible_names(problem.plan), name) == 0;
}

/// Infinite unless the node holds only where `error` is below a constant.
double limit_at(const SyntaxTree& tree, NodeIndex index) {
  const SyntaxNode& node = tree.nodes[index];
  const Operation operation = node.operation;
  if (operation == Operation::logical_and) {
    return std::min(limit_at(tree, node.operands.front()), limit_at(tree, node.operands.back()));
  }
  const bool is_less = operation == Operation::less || operation == Operation::less_equal;
  if (!is_less && operation != Operation::greater && operation != Operation::greater_equal) {
    return HUGE_VAL;
  }
  const SyntaxNode& lower = tree.nodes[node.operands[is_less ? 0 : 1]];
  if (lower.operation != Operation::name || lower.value != Value("error")) return HUGE_VAL;
  bool is_constant = true;
  const LookUp look_up = [&](const std::string&) {
    is_constant = false;
    return Value(1);
  };
  try {
    Effort effort;
    const double upper =
        evaluate_node(tree, node.operands[is_less ? 1 : 0], look_up, effort).number();
    return is_constant ? upper : HUGE_VAL;
  } catch (const std::exception&) {
    // The requirement itself reports it, when it is evaluated.
    return HUGE_VAL;
  }
}

}  // namespace

std::set<std::string> wanted_metrics(const Problem& problem) {
  std::set<std::string> wanted;
  if (!problem.traits.uses_device) return wanted;
  wanted.insert(problem.metrics.begin(), problem.metrics.end());
  const auto add = [&](const Expression& expression) {
    for (const std::string& name : expression.names()) {
      if (names_metric(problem, name)) wanted.insert(name);
    }
  };
  if (problem.objective) add(*problem.objective);
  std::ranges::for_each(problem.further_objectives, add);
  std::ranges::for_each(problem.requirements, add);
  wanted.erase("time_ms");
  return wanted;
}

bool lacks_metrics(const std::set<std::string>& wanted, const Trial& trial) {
  return (trial.status == Status::ok || trial.status == Status::too_slow) &&
         !std::ranges::all_of(
             wanted, [&](const std::string& name) { return trial.metrics.contains(name); });
}

std::optional<double> error_limit(const Problem& problem) {
  double limit = HUGE_VAL;
  for (const Expression& requirement : problem.requirements) {
    limit = std::min(limit, limit_at(requirement.tree(), requirement.tree().root));
  }
  if (!std::isfinite(limit) || !problem.traits.uses_device || !names_metric(problem, "error")) {
    return std::nullopt;
  }
  return std::max(limit, 0.0);
}

}  // namespace ocltune
