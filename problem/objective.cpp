#include "ocltune/problem/objective.hpp"

#include <cmath>
#include <limits>

#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/language/evaluator.hpp"

namespace ocltune {

namespace {

/// Throws the first trial's Error, unless `check` passes one of the `ok` trials.
template <typename Check>
void require_of_one(std::span<const Trial> trials, Check check) {
  std::optional<std::string> first_error;
  for (const Trial& trial : trials) {
    if (trial.status != Status::ok) continue;
    try {
      return check(trial);
    } catch (const Error& error) {
      if (!first_error) first_error = error.what();
    }
  }
  if (first_error) throw Error(*first_error);
}

/// Between -1 and 1 at any scale, unless the limit is zero.
double excess_over(double value, double limit) {
  if (std::isinf(value) || std::isinf(limit)) return value < limit ? -1 : 1;
  return limit == 0 ? std::asinh(value) : (value - limit) / (std::abs(value) + std::abs(limit));
}

/// One for each operand of an `and`. Only a comparison of numbers says how near it came.
void add_excesses(const SyntaxTree& tree, NodeIndex index, const Scope& scope,
                  std::vector<double>& excesses) {
  const SyntaxNode& node = tree.nodes[index];
  if (node.operation == Operation::logical_and) {
    for (const NodeIndex operand : node.operands) add_excesses(tree, operand, scope, excesses);
    return;
  }
  const auto value_at = [&](NodeIndex part) {
    Effort effort;
    return evaluate_node(
        tree, part, [&](const std::string& name) { return scope.at(name); }, effort);
  };
  const bool is_less = node.operation == Operation::less || node.operation == Operation::less_equal;
  const bool is_greater =
      node.operation == Operation::greater || node.operation == Operation::greater_equal;
  double excess = 1;
  try {
    excess = value_at(index).truth() ? -1 : 1;
    if (is_less || is_greater) {
      const double measured = excess_over(value_at(node.operands.front()).number(),
                                          value_at(node.operands.back()).number());
      if (!std::isnan(measured)) excess = is_less ? measured : -measured;
    }
  } catch (const Error&) {
    // It compares words, or an earlier operand guards it.
  }
  excesses.push_back(excess);
}

void require_time_among(const Scope& metrics) {
  if (!lacks_time(metrics)) return;
  throw Error("the command printed " + to_text(metrics) +
              ", but no time_ms; say what to minimise with --objective");
}

}  // namespace

Objective::Objective(const Problem& problem, Scope constants)
    : problem_(problem), constants_(std::move(constants)) {
  // A command's metrics are known only once it has run.
  if (problem.traits.reports_metrics || goal_text(problem).empty()) return;
  std::vector<std::string> visible = visible_names(problem.plan);
  visible.emplace_back("time_ms");
  visible.insert(visible.end(), kernel_metrics.begin(), kernel_metrics.end());
  check_names(visible);
}

void Objective::check_names(const std::vector<std::string>& visible) const {
  for (const Expression& objective : objectives_of(problem_)) {
    if (!problem_.functions.names.contains(objective.text()))
      check_expression(objective, "objective", visible);
  }
  for (const Expression& requirement : problem_.requirements)
    check_expression(requirement, "require", visible);
}

Scope Objective::scope_of(const Config& config, double time_ms, const Scope& metrics) const {
  Scope scope = full_scope(problem_.plan.space, constants_, config);
  scope["time_ms"] = time_ms;
  for (const auto& [name, value] : metrics) scope[name] = value;
  return scope;
}

double Objective::evaluate(const Config& config, double time_ms, const Scope& metrics) const {
  if (!problem_.objective) {
    require_time_among(metrics);
    return time_ms;
  }
  return value_of(*problem_.objective, config, scope_of(config, time_ms, metrics));
}

double Objective::value_of(const Expression& objective, const Config& config,
                           const Scope& scope) const {
  const double value =
      problem_.functions.names.contains(objective.text())
          ? problem_.functions.call({objective.text(), config, scope}).values.at("score").number()
          : objective.evaluate(scope).number();
  if (!std::isfinite(value)) throw Error("it is not a finite number");
  return value;
}

double Objective::score(const Config& config, double time_ms, const Scope& metrics) const {
  try {
    return evaluate(config, time_ms, metrics);
  } catch (const Error&) {
    return std::numeric_limits<double>::infinity();
  }
}

double Objective::score(const Trial& trial) const {
  if (trial.time_ms) return score(trial.config, *trial.time_ms, trial.metrics);
  // How long a command ran says nothing of the time that it would have printed.
  return trial.bound_ms && !problem_.traits.reports_metrics
             ? score(trial.config, *trial.bound_ms, trial.metrics)
             : 0;
}

std::vector<double> Objective::scores(const Config& config,
                                      const std::vector<Measurement>& runs) const {
  std::vector<double> all;
  all.reserve(runs.size());
  for (const Measurement& run : runs) all.push_back(score(config, run.time_ms, run.metrics));
  return all;
}

Scores Objective::evaluate_all(const Trial& trial) const {
  Scores scores{{evaluate(trial.config, *trial.time_ms, trial.metrics)}};
  if (!has_trade_offs(problem_)) return scores;
  const Scope scope = scope_of(trial.config, *trial.time_ms, trial.metrics);
  for (const Expression& objective : problem_.further_objectives) {
    scores.values.push_back(value_of(objective, trial.config, scope));
  }
  for (const Expression& requirement : problem_.requirements) {
    if (!requirement.evaluate(scope).truth()) scores.meets_requirements = false;
    add_excesses(requirement.tree(), requirement.tree().root, scope, scores.excesses);
  }
  return scores;
}

std::optional<Scores> Objective::all_scores(const Trial& trial) const {
  if (trial.status != Status::ok) return std::nullopt;
  try {
    return evaluate_all(trial);
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool Objective::meets_requirements(const Trial& trial) const {
  if (problem_.requirements.empty()) return true;
  const std::optional<Scores> scores = all_scores(trial);
  return scores && scores->meets_requirements;
}

void Objective::require_names(const Trial& trial) const {
  if (!problem_.objective) require_time_among(trial.metrics);
  if (goal_text(problem_).empty()) return;
  check_names(names_of(scope_of(trial.config, *trial.time_ms, trial.metrics)));
}

void Objective::require_metrics(std::span<const Trial> trials) const {
  at_place(problem_.origin,
           [&] { require_of_one(trials, [&](const Trial& trial) { require_names(trial); }); });
}

void Objective::require_score(std::span<const Trial> trials) const {
  at_place(problem_.origin + ": the objective has no value for any trial", [&] {
    require_of_one(trials, [&](const Trial& trial) {
      at_place(to_text(trial.config), [&] { evaluate_all(trial); });
    });
  });
}

}  // namespace ocltune
