#include "ocltune/cli/tune_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/base/statistics.hpp"
#include "ocltune/cli/config_text.hpp"
#include "ocltune/cli/front_output.hpp"
#include "ocltune/cli/metrics_summary.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/sweep_summary.hpp"
#include "ocltune/tuner/results/result_json.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"
#include "ocltune/tuner/tuning/failure_hints.hpp"

namespace ocltune::cli {
namespace {

void print_speedup(const Problem& problem, const BestEntry& best) {
  if (best.config == best.default_config) {
    fmt::print("Speedup   none: the default is the best found\n");
  } else if (best.speedup) {
    fmt::print("Speedup   {}\n", speedup_text(*best.speedup));
  } else if (!problem.objective && has_ratio(best.time_ms, best.default_time_ms.value_or(0))) {
    fmt::print("Speedup   not confirmed, as there was no time for six rounds: about {}x\n",
               rounded_text(*best.default_time_ms / best.time_ms));
  }
}

void print_evidence(const Problem& problem, const TuneResult& result) {
  const BestEntry& best = *result.best;
  if (!best.outputs_checked) {
    fmt::print("Unchecked its outputs were not checked, so it may be wrong\n");
  } else if (problem.default_is_reference) {
    fmt::print("Checked   against the default configuration, as the problem gives no reference\n");
  }
  for (const SkippedCheck& skipped : result.skipped_checks) {
    fmt::print("Skipped   the check at {}: {}\n", to_text(skipped.sizes), skipped.reason);
  }
  for (const Scope& sizes : best.failed_sizes) {
    fmt::print("Wrong     at {}, a size that the problem does not state\n", to_text(sizes));
  }
  if (!problem.traits.uses_device) return;
  if (!best.not_sanitized.empty()) {
    fmt::print("Oclgrind  did not check it: {}\n", best.not_sanitized);
  } else if (result.shared_findings.empty()) {
    fmt::print("Oclgrind  found no race, stray access or uninitialised value\n");
  }
  for (const std::string& finding : result.shared_findings) {
    fmt::print("Oclgrind  found in the reference too: {}\n", finding);
  }
}

void print_winner(const Problem& problem, const TuneResult& result) {
  const BestEntry& best = *result.best;
  const auto text_of = [&](const Config& config) {
    return config_text(problem.plan, result.device, config);
  };
  const std::size_t members = best.front.members.size();
  // The kinds of device of a portable tuning share their front, which the first shows.
  if (members > 0 && (!result.other_kinds.empty() ||
                      best.front.objectives.size() == 1 + problem.further_objectives.size())) {
    fmt::print("Front     {} that no other configuration beat in every objective\n", members);
    print_front(best.front, best.config);
    if (result.unverified_members > 0) {
      fmt::print("  {} more are left out, as the budget had no time to verify them\n",
                 result.unverified_members);
    }
  }
  fmt::print("{}      {}  {}\n", members > 0 ? "Knee" : "Best", time_text(best.time_ms),
             text_of(best.config));
  for (const LaunchTime& launch : result.best_launches) {
    if (result.best_launches.size() > 1) {
      fmt::print("            {}  {}\n", time_text(launch.time_ms), launch.kernel);
    }
  }
  if (problem.objective && members == 0) {
    fmt::print("Objective {} = {}\n", problem.objective->text(),
               rounded_text(best_score(problem, result)));
  }
  if (!best.requirement.empty()) fmt::print("Meets     {}\n", best.requirement);
  for (const Config& config : result.tied) {
    if (config != best.default_config) fmt::print("  tie with {}\n", text_of(config));
  }
  print_kernel_metrics(problem, result);
  if (const auto& trial = result.default_trial) {
    fmt::print(
        "Default   {}  {}\n",
        trial->time_ms ? time_text(*trial->time_ms) : std::string(status_name(trial->status)),
        text_of(trial->config));
  }
  print_speedup(problem, best);
  if (result.stored_best_kept) {
    fmt::print("Stored    {} stays, until a full run times the two in turns\n",
               to_text(*result.stored_best_kept));
  }
  print_evidence(problem, result);
}

/// Its evidence reads as that of one winner.
void print_swept(const Problem& problem, TuneResult result) {
  print_sweep(result.sweep.value());
  BestEntry& all = result.best.value();
  all.failed_sizes.clear();
  for (const auto& [shape, best, skipped] : result.sweep->shapes) {
    if (!best) continue;
    std::ranges::copy(best->failed_sizes, std::back_inserter(all.failed_sizes));
    if (all.not_sanitized.empty()) all.not_sanitized = best->not_sanitized;
    for (const SkippedCheck& check : skipped) {
      if (std::ranges::count(result.skipped_checks, check.sizes, &SkippedCheck::sizes) > 0)
        continue;
      result.skipped_checks.push_back(check);
    }
  }
  if (result.stored_best_kept)
    fmt::print("Stored    the earlier bests stay, until a sweep has ended\n");
  print_evidence(problem, result);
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

void print_workers(const std::vector<WorkerReport>& workers) {
  if (workers.size() < 2) return;
  const auto lost = std::ranges::count(workers, true, &WorkerReport::lost);
  fmt::print("Workers   {}{}\n", workers.size(), lost > 0 ? fmt::format(", {} lost", lost) : "");
  for (const WorkerReport& worker : workers) {
    if (worker.outlier) fmt::print("  set aside {}: {}\n", worker.name, *worker.outlier);
  }
}

}  // namespace

void print_tune_summary(const Problem& problem, const TuneResult& result) {
  const Plan& plan = problem.plan;
  const std::string sizes =
      result.sweep ? fmt::format("{} shapes", result.sweep->shapes.size()) : to_text(plan.sizes);
  fmt::print("{}{} on {}\n", plan.name, sizes.empty() ? "" : " (" + sizes + ")",
             result.device.name);
  if (result.best) result.sweep ? print_swept(problem, result) : print_winner(problem, result);
  print_trials(result);
  for (const std::string& hint : failure_hints(problem, result.trials)) {
    fmt::print("Note      {}\n", hint);
  }
  print_workers(result.workers);
  // A built-in problem builds its own kernels.
  if (!result.best || result.sweep || !problem.traits.has_build_options || plan.launches.empty())
    return;
  if (is_variant(plan, result.best->config) && !plan.generated->original_id.empty()) {
    fmt::print(
        "The winner is a generated variant, which {} runs for you.\n"
        "For its source and its launch: ocltune rewrite {} -o FOLDER\n",
        plan.captured ? "'ocltune exec'" : "ocltune_enqueue or a plan in Python", problem.origin);
    return;
  }
  if (const std::string line = winner_options(*result.best); !line.empty()) {
    fmt::print("Build with\n  {}\n", line);
  }
  Config launch_only = applying_parameters(plan, result.device, result.best->config);
  std::erase_if(launch_only,
                [&](const auto& entry) { return !plan.launch_only.contains(entry.first); });
  if (!launch_only.empty()) fmt::print("Launch with\n  {}\n", to_text(launch_only));
}

void print_deployment(const Deployment& deployment) {
  for (const std::string& refusal : deployment.refusals) fmt::print("Not deployed: {}\n", refusal);
  if (deployment.shapes.empty()) return;
  if (deployment.is_as_shipped) {
    fmt::print(
        "Deployed: nothing; no tuned set beats the library's own without losing on some shape\n");
    return;
  }
  const auto speedup = [](const Deployment::Shape& shape) {
    return shape.shipped_ms / shape.time_ms;
  };
  const auto [least, most] = std::ranges::minmax(deployment.shapes, {}, speedup);
  fmt::print(
      "Deployed: {}\n  {:.2f}x to {:.2f}x as fast as shipped on {} shapes; ocltune export "
      "writes it for applications\n",
      to_text(deployment.config), speedup(least), speedup(most), deployment.shapes.size());
}

void explain_end(const Problem& problem, const TuneResult& result) {
  if (result.end == TuneEnd::one_cause) {
    fmt::print(stderr, "ocltune: stopped, as every candidate so far failed, with {}\n",
               result.cause);
  } else if (result.end == TuneEnd::device_lost) {
    fmt::print(stderr, "ocltune: {}\n", result.cause);
  } else if (result.end == TuneEnd::refused) {
    fmt::print(stderr, "ocltune: on {}: {}\n", result.device.name, result.cause);
  } else if (result.end == TuneEnd::interrupted) {
    fmt::print(stderr, "Interrupted before the winner was confirmed. The same command resumes.\n");
  } else if (!result.best && !result.trials.empty() &&
             !explain_unmet_requirement(problem, result)) {
    const Trial& first = result.trials.front();
    fmt::print(stderr,
               "ocltune: no configuration gave a valid result. The first ({}) ended with {}: {}\n",
               to_text(first.config), status_name(first.status), first.detail);
  }
}

}  // namespace ocltune::cli
