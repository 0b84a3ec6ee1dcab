#include "ocltune/tuner/results/result_json.hpp"

#include <array>

#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/tuner/tuning/failure_hints.hpp"

namespace ocltune {
namespace {

constexpr std::array end_names = {"budget_spent", "space_exhausted", "enough", "one_cause",
                                  "interrupted",  "device_lost",     "refused"};

JsonOutput best_json(const Problem& problem, const TuneResult& result) {
  if (!result.best) return nullptr;
  JsonOutput json;
  json.set("config", result.best->config).set("time_ms", result.best->time_ms);
  if (problem.objective) json.set("objective", best_score(problem, result));
  if (!result.best_metrics.empty()) json.set("metrics", result.best_metrics);
  if (problem.traits.uses_device) {
    json.set("options", winner_options(*result.best))
        .set("launches", launches_json(result.best_launches));
  }
  json.set("checked_sizes", result.best->checked_sizes)
      .set("failed_sizes", result.best->failed_sizes);
  json.set("outputs_checked", result.best->outputs_checked);
  json.set("not_sanitized", result.best->not_sanitized)
      .set("shared_findings", result.shared_findings);
  return json.set("tied_with", result.tied);
}

JsonOutput time_spent_json(const TuneResult& result) {
  const WorkerTime& time = result.worker_time;
  JsonOutput workers;
  workers.set("start_ms", time.start_ms)
      .set("build_ms", time.build_ms)
      .set("reference_ms", time.reference_ms);
  workers.set("run_ms", time.run_ms).set("check_ms", time.check_ms);
  return JsonOutput()
      .set("search_ms", result.search_ms)
      .set("finals_ms", result.finals_ms)
      .set("workers", workers);
}

JsonOutput workers_json(const std::vector<WorkerReport>& workers) {
  JsonOutput list = JsonOutput::array();
  for (const WorkerReport& worker : workers) {
    JsonOutput json;
    json.set("name", worker.name).set("default_ms", worker.default_ms).set("trials", worker.trials);
    list.push(json.set("outlier", worker.outlier).set("lost", worker.lost));
  }
  return list;
}

JsonOutput skipped_json(const std::vector<SkippedCheck>& checks) {
  JsonOutput list = JsonOutput::array();
  for (const SkippedCheck& check : checks) {
    list.push(JsonOutput().set("sizes", check.sizes).set("reason", check.reason));
  }
  return list;
}

JsonOutput deployment_json(const Deployment& deployment) {
  JsonOutput ladder = JsonOutput::array();
  for (const auto& [sizes, time_ms, shipped_ms] : deployment.shapes) {
    ladder.push(
        JsonOutput().set("sizes", sizes).set("time_ms", time_ms).set("shipped_ms", shipped_ms));
  }
  JsonOutput json;
  json.set("config", deployment.is_as_shipped ? nullptr : JsonOutput(deployment.config));
  return json.set("ladder", ladder).set("refusals", deployment.refusals);
}

JsonOutput sweep_json(const SweepResult& sweep) {
  JsonOutput choices = JsonOutput::array();
  for (const auto& [shape, best, skipped] : sweep.shapes) {
    JsonOutput json =
        best ? entry_json(*best) : JsonOutput().set("sizes", shape.sizes).set("config", nullptr);
    if (best)
      json.set("default_time_ms", best->default_time_ms).set("not_sanitized", best->not_sanitized);
    choices.push(json.set("weight", shape.weight).set("skipped_checks", skipped_json(skipped)));
  }
  JsonOutput json;
  return json.set("rule", rule_json(sweep.rule))
      .set("choices", choices)
      .set("speedup", mean_speedup(sweep));
}

}  // namespace

std::string winner_options(const BestEntry& best) {
  const Plan& plan = best.plan;
  return build_options(plan,
                       full_scope(plan.space, constants_of(plan.sizes, best.device), best.config));
}

JsonOutput front_json(const BestEntry& entry) {
  if (entry.front.members.empty()) return nullptr;
  JsonOutput members = JsonOutput::array();
  for (const FrontMember& member : entry.front.members) {
    JsonOutput json;
    json.set("config", member.config)
        .set("scores", member.scores)
        .set("knee", member.config == entry.config);
    json.set("time_ms", member.time_ms).set("metrics", member.metrics);
    json.set("checked_sizes", member.checked_sizes).set("failed_sizes", member.failed_sizes);
    members.push(json.set("not_sanitized", member.not_sanitized));
  }
  return JsonOutput().set("objectives", entry.front.objectives).set("members", members);
}

double best_score(const Problem& problem, const TuneResult& result) {
  const Objective objective(problem, constants_of(result.best->plan.sizes, result.device));
  return objective.score(result.best->config, result.best->time_ms, result.best_metrics);
}

JsonOutput entry_json(const BestEntry& entry) {
  JsonOutput json;
  json.set("problem", entry.plan.name).set("source_hash", entry.source_hash);
  json.set("objective", entry.objective.empty() ? "time_ms" : entry.objective);
  json.set("device", entry.device.name).set("driver", entry.device.driver);
  json.set("sizes", entry.plan.sizes).set("config", entry.config).set("time_ms", entry.time_ms);
  json.set("speedup", entry.speedup ? speedup_json(*entry.speedup) : nullptr);
  json.set("outputs_checked", entry.outputs_checked).set("failed_sizes", entry.failed_sizes);
  if (entry.serves) json.set("serves", condition_text(*entry.serves));
  if (!entry.metrics.empty()) json.set("metrics", entry.metrics);
  if (!entry.front.members.empty()) json.set("front", front_json(entry));
  json.set("id", problem_id(entry)).set("stale", entry.stale);
  return json.set("checked_sizes", entry.checked_sizes).set("measured_at", entry.measured_at);
}

JsonOutput rule_json(const std::vector<RuleCase>& rule) {
  JsonOutput list = JsonOutput::array();
  for (const RuleCase& one : rule) {
    JsonOutput json;
    json.set("when", condition_text(one.serves)).set("config", one.config);
    list.push(one.is_default ? json.set("is_default", true) : json);
  }
  return list;
}

JsonOutput trial_json(const Trial& trial) {
  JsonOutput json;
  json.set("config", trial.config)
      .set("status", status_name(trial.status))
      .set("time_ms", trial.time_ms);
  json.set("reused", trial.reused).set("cost_ms", trial.cost_ms);
  if (trial.bound_ms) json.set("bound_ms", trial.bound_ms);
  if (!trial.metrics.empty()) json.set("metrics", trial.metrics);
  if (!trial.detail.empty()) json.set("detail", trial.detail);
  return json;
}

JsonOutput launches_json(const std::vector<LaunchTime>& launches) {
  JsonOutput list = JsonOutput::array();
  for (const LaunchTime& launch : launches) {
    list.push(JsonOutput().set("kernel", launch.kernel).set("time_ms", launch.time_ms));
  }
  return list;
}

JsonOutput speedup_json(const Speedup& speedup) {
  return JsonOutput()
      .set("value", speedup.value)
      .set("low", speedup.low)
      .set("high", speedup.high)
      .set("tie", speedup.is_tie());
}

JsonOutput tune_json(const Problem& problem, const TuneResult& result) {
  JsonOutput trials = JsonOutput::array();
  for (const Trial& trial : result.trials) {
    trials.push(result.sweep ? trial_json(trial).set("sizes", trial.sizes) : trial_json(trial));
  }
  JsonOutput json;
  json.set("problem", problem.plan.name)
      .set("sizes", result.best ? result.best->plan.sizes : problem.plan.sizes)
      .set("device", device_json(result.device));
  json.set("budget",
           JsonOutput().set("trials", result.budget.trials).set("seconds", result.budget.seconds));
  json.set("end", end_names.at(static_cast<std::size_t>(result.end)))
      .set("best", best_json(problem, result));
  json.set("default", result.default_trial ? trial_json(*result.default_trial) : nullptr);
  json.set("speedup",
           result.best && result.best->speedup ? speedup_json(*result.best->speedup) : nullptr);
  if (!problem.requirements.empty()) json.set("requirement", requirement_text(problem));
  if (result.best && !result.best->front.members.empty()) {
    json.set("front", front_json(*result.best).set("unverified", result.unverified_members));
  }
  json.set("stored_best_kept", result.stored_best_kept);
  json.set("default_is_reference", problem.default_is_reference)
      .set("skipped_checks", skipped_json(result.skipped_checks));
  json.set("outputs_checked", problem.outputs_checked)
      .set("notes", failure_hints(problem, result.trials));
  json.set("workers", workers_json(result.workers));
  if (result.sweep) json.set("sweep", sweep_json(*result.sweep));
  if (result.deployment) json.set("deployed", deployment_json(*result.deployment));
  return json.set("time_spent", time_spent_json(result)).set("trials", trials);
}

}  // namespace ocltune
