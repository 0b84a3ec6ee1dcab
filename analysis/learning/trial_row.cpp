#include "ocltune/analysis/learning/trial_row.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

/// A trial may hold a value that the problem lists only at other sizes, or no longer.
Input learn_input(std::vector<Variable>& variables, const Config& config, const Scope& sizes) {
  Input input;
  for (Variable& variable : variables) {
    const Value& value = (variable.is_size ? sizes : config).at(variable.name);
    const auto level = std::ranges::find(variable.values, value) - variable.values.begin();
    if (level == std::ssize(variable.values)) variable.values.push_back(value);
    input.push_back(variable.is_size ? value.number() : static_cast<double>(level));
  }
  return input;
}

}  // namespace

void add_trial(Dataset& data, const Problem& problem, const Objective& objective,
               const Trial& trial, const Scope& sizes) {
  // Unlike its timeout, a command's `too_slow` is bounded by the time that it printed.
  const bool is_bounded_time = trial.status == Status::too_slow && !problem.objective;
  const double value = is_bounded_time ? trial.bound_ms.value_or(0) : objective.score(trial);
  // A trial without a score has not failed, but is known only to be no gain.
  const bool has_score = std::isfinite(value);
  data.rows.push_back({learn_input(data.variables, trial.config, sizes),
                       has_score ? trial.status : Status::too_slow, has_score ? value : 0});
}

}  // namespace ocltune
