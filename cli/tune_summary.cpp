#include "ocltune/cli/tune_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/worker_summary.hpp"
#include "ocltune/kernels/clblast/clblast_problem.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"

namespace ocltune::cli {
namespace {

constexpr std::array end_names = {"budget_spent", "space_exhausted", "enough", "one_cause",
                                  "interrupted",  "device_lost",     "refused"};

std::string defines_line(const BestEntry& best) {
  const Plan& plan = best.plan;
  return build_options(plan,
                       full_scope(plan.space, constants_of(plan.sizes, best.device), best.config));
}

double best_score(const Problem& problem, const TuneResult& result) {
  const Objective objective(problem, constants_of(problem.plan.sizes, result.device));
  return objective.score(result.best->config, result.best->time_ms, result.best_metrics);
}

JsonOutput best_json(const Problem& problem, const TuneResult& result) {
  if (!result.best) return nullptr;
  JsonOutput json;
  json.set("config", result.best->config).set("time_ms", result.best->time_ms);
  if (problem.objective) json.set("objective", best_score(problem, result));
  if (!result.best_metrics.empty()) json.set("metrics", result.best_metrics);
  if (problem.needs_device) {
    json.set("options", defines_line(*result.best))
        .set("launches", launches_json(result.best_launches));
  }
  return json.set("checked_sizes", result.best->checked_sizes).set("tied_with", result.tied);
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

void print_speedup(const BestEntry& best) {
  if (best.config == best.default_config) {
    fmt::print("Speedup   none: the default is the best found\n");
  } else if (!best.speedup) {
    if (best.default_time_ms) {
      fmt::print("Speedup   about {}x, not confirmed by finals\n",
                 rounded_text(*best.default_time_ms / best.time_ms));
    }
  } else {
    fmt::print("Speedup   {}{}\n", speedup_text(*best.speedup),
               best.speedup->is_tie() ? ": a tie with the default" : "");
  }
}

void print_winner(const Problem& problem, const TuneResult& result) {
  const BestEntry& best = *result.best;
  fmt::print("Best      {}  {}\n", time_text(best.time_ms), to_text(best.config));
  for (const LaunchTime& launch : result.best_launches) {
    if (result.best_launches.size() > 1) {
      fmt::print("            {}  {}\n", time_text(launch.time_ms), launch.kernel);
    }
  }
  if (problem.objective) {
    fmt::print("Objective {} = {}\n", problem.objective->text(),
               rounded_text(best_score(problem, result)));
  }
  for (const Config& config : result.tied) {
    if (config != best.default_config) fmt::print("  tie with {}\n", to_text(config));
  }
  if (const auto& trial = result.default_trial) {
    fmt::print(
        "Default   {}  {}\n",
        trial->time_ms ? time_text(*trial->time_ms) : std::string(status_name(trial->status)),
        to_text(trial->config));
  }
  print_speedup(best);
  if (result.stored_best_kept) {
    fmt::print("Stored    {} stays, until a full run times the two in turns\n",
               to_text(*result.stored_best_kept));
  }
  if (problem.default_is_reference) {
    fmt::print("Checked   against the default configuration, as the problem gives no reference\n");
  }
  for (const SkippedCheck& skipped : result.skipped_checks) {
    fmt::print("Skipped   the check at {}: {}\n", to_text(skipped.sizes), skipped.reason);
  }
}

void print_trials(const TuneResult& result) {
  std::map<Status, std::vector<const Trial*>> by_status;
  for (const Trial& trial : result.trials) by_status[trial.status].push_back(&trial);
  const auto reused = std::ranges::count(result.trials, true, &Trial::reused);
  fmt::print("Trials    {}{} in {}\n", result.trials.size(),
             reused > 0 ? fmt::format(" ({} from the store)", reused) : "",
             duration_text(result.search_ms + result.finals_ms));
  for (const auto& [status, trials] : by_status) {
    const Trial& first = *trials.front();
    const std::string example =
        first.detail.empty()
            ? ""
            : fmt::format(", such as {}: {:.160}", to_text(first.config), failure_cause(first));
    fmt::print("  {:>6} {}{}\n", trials.size(), status_name(status), example);
  }
}

}  // namespace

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
  for (const Trial& trial : result.trials) trials.push(trial_json(trial));
  JsonOutput skipped = JsonOutput::array();
  for (const SkippedCheck& check : result.skipped_checks) {
    skipped.push(JsonOutput().set("sizes", check.sizes).set("reason", check.reason));
  }
  JsonOutput json;
  json.set("problem", problem.plan.name)
      .set("sizes", problem.plan.sizes)
      .set("device", device_json(result.device));
  json.set("budget",
           JsonOutput().set("trials", result.budget.trials).set("seconds", result.budget.seconds));
  json.set("end", end_names.at(static_cast<std::size_t>(result.end)))
      .set("best", best_json(problem, result));
  json.set("default", result.default_trial ? trial_json(*result.default_trial) : nullptr);
  json.set("speedup",
           result.best && result.best->speedup ? speedup_json(*result.best->speedup) : nullptr);
  json.set("stored_best_kept", result.stored_best_kept);
  json.set("default_is_reference", problem.default_is_reference).set("skipped_checks", skipped);
  json.set("workers", workers_json(result.workers));
  return json.set("time_spent", time_spent_json(result)).set("trials", trials);
}

void print_tune_summary(const Problem& problem, const TuneResult& result) {
  const Plan& plan = problem.plan;
  fmt::print("{}{} on {}\n", plan.name, plan.sizes.empty() ? "" : " (" + to_text(plan.sizes) + ")",
             result.device.name);
  if (result.best) print_winner(problem, result);
  print_trials(result);
  print_workers(result.workers);
  // Nobody builds CLBlast's kernels by hand.
  if (!result.best || !problem.needs_device || problem.workload == clblast_workload().name) return;
  if (const std::string line = defines_line(*result.best); !line.empty()) {
    fmt::print("Build with\n  {}\n", line);
  }
  Config launch_only = result.best->config;
  std::erase_if(launch_only,
                [&](const auto& entry) { return !plan.launch_only.contains(entry.first); });
  if (!launch_only.empty()) fmt::print("Launch with\n  {}\n", to_text(launch_only));
}

void explain_end(const TuneResult& result) {
  if (result.end == TuneEnd::one_cause) {
    fmt::print(stderr, "ocltune: stopped, as every candidate so far failed, with {}\n",
               result.cause);
  } else if (result.end == TuneEnd::device_lost) {
    fmt::print(stderr, "ocltune: {}\n", result.cause);
  } else if (result.end == TuneEnd::refused) {
    fmt::print(stderr, "ocltune: on {}: {}\n", result.device.name, result.cause);
  } else if (result.end == TuneEnd::interrupted) {
    fmt::print(stderr, "Interrupted before the winner was confirmed. The same command resumes.\n");
  } else if (!result.best && !result.trials.empty()) {
    const Trial& first = result.trials.front();
    fmt::print(stderr,
               "ocltune: no configuration gave a valid result. The first ({}) ended with {}: {}\n",
               to_text(first.config), status_name(first.status), first.detail);
  }
}

}  // namespace ocltune::cli
