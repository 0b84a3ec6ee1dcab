#pragma once

#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"

// A problem's goal is its objectives and its requirements.
namespace ocltune {

/// At least one, which may be `time_ms`.
std::vector<Expression> objectives_of(const Problem& problem);

/// In place of the problem's own, unless there are none. Throws Error for one that is given twice.
void set_objectives(Problem& problem, const std::vector<Expression>& objectives);
/// The same. Throws Error for one that is no condition.
void set_requirements(Problem& problem, const std::vector<Expression>& requirements);
/// Both, from a user's texts. An Error names the option: `prefix`, then "objective" or "require".
void set_goal(Problem& problem, const std::vector<std::string>& objectives,
              const std::vector<std::string>& requirements, const std::string& prefix = "");

inline bool has_trade_offs(const Problem& problem) {
  return !problem.further_objectives.empty() || !problem.requirements.empty();
}

/// The requirements as one condition. Empty if there are none.
std::string requirement_text(const Problem& problem);
/// As BestEntry::objective holds it.
std::string goal_text(const Problem& problem, bool is_portable = false);

}  // namespace ocltune
