#include "ocltune/problem/objective.hpp"

#include <cmath>
#include <limits>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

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

bool is_function(const Problem& problem) {
  return problem.functions.names.contains(problem.objective->text());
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
  if (!problem.objective || problem.traits.reports_metrics) return;
  if (is_function(problem)) return;
  std::vector<std::string> visible = visible_names(problem.plan);
  visible.emplace_back("time_ms");
  check_expression(*problem.objective, "objective", visible);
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
  const Scope scope = scope_of(config, time_ms, metrics);
  const double value = is_function(problem_)
                           ? problem_.functions.call({problem_.objective->text(), config, scope})
                                 .values.at("score")
                                 .number()
                           : problem_.objective->evaluate(scope).number();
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
  return trial.bound_ms && !problem_.traits.reports_metrics ? score(trial.config, *trial.bound_ms)
                                                            : 0;
}

std::vector<double> Objective::scores(const Config& config,
                                      const std::vector<Measurement>& runs) const {
  std::vector<double> all;
  all.reserve(runs.size());
  for (const Measurement& run : runs) all.push_back(score(config, run.time_ms, run.metrics));
  return all;
}

void Objective::require_names(const Trial& trial) const {
  if (!problem_.objective) return require_time_among(trial.metrics);
  if (is_function(problem_)) return;
  check_expression(*problem_.objective, "objective",
                   names_of(scope_of(trial.config, *trial.time_ms, trial.metrics)));
}

void Objective::require_metrics(std::span<const Trial> trials) const {
  at_place(problem_.origin,
           [&] { require_of_one(trials, [&](const Trial& trial) { require_names(trial); }); });
}

void Objective::require_score(std::span<const Trial> trials) const {
  at_place(problem_.origin + ": the objective has no value for any trial", [&] {
    require_of_one(trials, [&](const Trial& trial) {
      at_place(to_text(trial.config),
               [&] { evaluate(trial.config, *trial.time_ms, trial.metrics); });
    });
  });
}

}  // namespace ocltune
