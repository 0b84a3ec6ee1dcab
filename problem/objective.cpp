#include "ocltune/problem/objective.hpp"

#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

void require_time_among(const Scope& metrics) {
  if (!lacks_time(metrics)) return;
  throw Error("the command printed " + to_text(metrics) +
              ", but no time_ms; say what to minimise with --objective");
}

Objective::Objective(const Problem& problem, Scope constants)
    : problem_(problem), constants_(std::move(constants)) {
  // A command's metrics are known only once it has run.
  if (!problem.objective || problem.traits.reports_metrics) return;
  if (problem.functions.names.contains(problem.objective->text())) return;
  std::vector<std::string> visible = visible_names(problem.plan);
  visible.emplace_back("time_ms");
  check_expression(*problem.objective, "objective", visible);
}

double Objective::score(const Config& config, double time_ms, const Scope& metrics) const {
  if (!problem_.objective) {
    require_time_among(metrics);
    return time_ms;
  }
  if (const std::string name = problem_.objective->text();
      problem_.functions.names.contains(name)) {
    return problem_.functions.call({name, config, {{"time_ms", time_ms}}}).values.at(name).number();
  }
  Scope scope = full_scope(problem_.plan.space, constants_, config);
  scope["time_ms"] = time_ms;
  for (const auto& [name, value] : metrics) scope[name] = value;
  return at_place("objective", [&] { return problem_.objective->evaluate(scope).number(); });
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

}  // namespace ocltune
