#include "ocltune/problem/goal.hpp"

#include <algorithm>

#include "ocltune/runtime/pick.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/language/syntax_tree.hpp"

namespace ocltune {
namespace {

/// With more, nearly every trial is on the front.
constexpr std::size_t most_objectives = 8;

}  // namespace

std::vector<Expression> objectives_of(const Problem& problem) {
  std::vector<Expression> objectives = {problem.objective.value_or(Expression("time_ms"))};
  std::ranges::copy(problem.further_objectives, std::back_inserter(objectives));
  return objectives;
}

void set_objectives(Problem& problem, const std::vector<Expression>& objectives) {
  if (objectives.empty()) return;
  if (objectives.size() > most_objectives) {
    throw Error("give at most " + std::to_string(most_objectives) + " objectives");
  }
  for (auto later = objectives.begin(); later != objectives.end(); ++later) {
    const auto is_same = [&](const Expression& other) {
      return is_same_goal(other.text(), later->text());
    };
    if (std::any_of(objectives.begin(), later, is_same)) {
      throw Error(in_quotes(later->text()) + " is given twice");
    }
  }
  problem.objective = objectives.front();
  if (is_same_goal(problem.objective->text(), "")) problem.objective.reset();
  problem.further_objectives.assign(objectives.begin() + 1, objectives.end());
}

void set_requirements(Problem& problem, const std::vector<Expression>& requirements) {
  if (requirements.empty()) return;
  for (const Expression& requirement : requirements) {
    if (is_condition(requirement)) continue;
    throw Error(in_quotes(requirement.text()) +
                " is no limit; write one such as 'power_w < 100', in quotes");
  }
  problem.requirements = requirements;
}

void set_goal(Problem& problem, const std::vector<std::string>& objectives,
              const std::vector<std::string>& requirements, const std::string& prefix) {
  using Parsed = std::vector<Expression>;
  at_place(prefix + "objective",
           [&] { set_objectives(problem, Parsed(objectives.begin(), objectives.end())); });
  at_place(prefix + "require",
           [&] { set_requirements(problem, Parsed(requirements.begin(), requirements.end())); });
}

std::string requirement_text(const Problem& problem) {
  std::string text;
  for (const Expression& requirement : problem.requirements) {
    const Operation root = requirement.tree().nodes[requirement.tree().root].operation;
    const bool binds_loosely = problem.requirements.size() > 1 &&
                               (root == Operation::logical_or || root == Operation::choose);
    if (!text.empty()) text += " and ";
    text += binds_loosely ? "(" + requirement.text() + ")" : requirement.text();
  }
  return text;
}

std::string goal_text(const Problem& problem, bool is_portable) {
  if (!problem.objective && !has_trade_offs(problem) && !is_portable) return "";
  std::string text;
  for (const Expression& objective : objectives_of(problem)) {
    text += (text.empty() ? "" : ", ") + objective.text();
  }
  if (is_portable) text += " across devices";
  return problem.requirements.empty() ? text : text + " where " + requirement_text(problem);
}

}  // namespace ocltune
