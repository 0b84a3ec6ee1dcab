#include "ocltune/tuner/tuning/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/base/statistics.hpp"
#include "ocltune/runtime/pick.hpp"

namespace ocltune {

void run_phases(const std::function<void()>& phases, const Stopwatch& clock, TuneResult& result) {
  try {
    phases();
  } catch (const Cancelled&) {
    result.end = TuneEnd::interrupted;
  } catch (const DeviceLost& lost) {
    result.end = TuneEnd::device_lost;
    result.cause = lost.what();
  }
  if (result.search_ms == 0) result.search_ms = clock.elapsed_ms();
}

Scope finite_metrics(Scope metrics) {
  std::erase_if(metrics, [](const auto& metric) {
    return !metric.second.is_number() || !std::isfinite(metric.second.number());
  });
  return metrics;
}

Measurement median_run(const std::vector<Measurement>& runs) {
  std::vector<double> times_ms;
  std::map<std::string, std::vector<double>> launch_times_ms;
  std::map<std::string, std::vector<double>> metrics;
  for (const Measurement& run : runs) {
    for (const auto& [name, value] : finite_metrics(run.metrics))
      metrics[name].push_back(value.number());
    times_ms.push_back(run.time_ms);
    for (const LaunchTime& launch : run.launches) {
      launch_times_ms[launch.kernel].push_back(launch.time_ms);
    }
  }
  Measurement typical = runs.back();
  typical.time_ms = median(times_ms);
  for (const auto& [name, values] : metrics) {
    // A whole number that did not vary stays whole.
    if (typical.metrics[name] != median(values)) typical.metrics[name] = median(values);
  }
  for (LaunchTime& launch : typical.launches) {
    launch.time_ms = median(launch_times_ms.at(launch.kernel));
  }
  return typical;
}

Speedup speedup_over(const std::vector<double>& scores, const std::vector<double>& others) {
  // Noise is not quite independent from round to round, so the 95 % get a margin.
  const Speedup paired = paired_lead(scores, others, /*risk=*/0.01);
  const double value = lead(median(scores), median(others));
  return {value, std::min(paired.low, value), std::max(paired.high, value)};
}

FrontMember member_of(const FinalsResult& finals) {
  const Measurement typical = median_run(finals.winner->runs);
  FrontMember member{.config = finals.winner->config,
                     .time_ms = typical.time_ms,
                     .metrics = finite_metrics(finals.winner->typical.metrics),
                     .checked_sizes = finals.evidence.checked_sizes,
                     .failed_sizes = finals.evidence.failed_sizes,
                     .not_sanitized = finals.evidence.not_sanitized};
  for (const LaunchTime& launch : typical.launches) {
    member.local_bytes = std::max(member.local_bytes, launch.local_bytes);
  }
  return member;
}

FrontMember member_of(const Trial& trial) {
  return {.config = trial.config,
          .time_ms = *trial.time_ms,
          .metrics = finite_metrics(trial.metrics),
          .not_sanitized = "the tuning ended before its finals"};
}

void name_winner(const FinalsResult& finals, BestEntry entry, TuneResult& result) {
  if (!finals.winner) return;
  const Measurement typical = median_run(finals.winner->runs);
  entry = with_member(std::move(entry), member_of(finals));
  entry.speedup = finals.speedup;
  if (finals.default_config) {
    entry.default_time_ms = median_run(finals.default_config->runs).time_ms;
    if (result.default_trial) result.default_trial->time_ms = entry.default_time_ms;
  }
  result.best = std::move(entry);
  result.best_metrics = typical.metrics;
  result.best_launches = typical.launches;
  result.tied = finals.tied;
  result.skipped_checks = finals.evidence.skipped_checks;
  result.shared_findings = finals.evidence.shared_findings;
}

void name_best_so_far(const TrialHistory& history, BestEntry entry,
                      const std::optional<BestEntry>& stored, TuneResult& result) {
  const Trial* best = history.best();
  if (best == nullptr) return;
  if (stored) {
    // Noise only adds time, so a lead over the lower of the stored best's two times is real.
    const Trial* same = history.find(stored->config);
    const Objective& objective = history.objective();
    const bool is_beaten =
        same != nullptr && same != best && same->status == Status::ok &&
        lead(objective.score(*best),
             std::min(objective.score(*same),
                      objective.score(same->config, stored->time_ms, same->metrics))) > 1.15;
    if (same == best) {
      result.best = stored;
      result.best_metrics = best->metrics;
      return;
    }
    if (!is_beaten) result.stored_best_kept = stored->config;
  }
  entry = with_member(std::move(entry), member_of(*best));
  if (result.default_trial) entry.default_time_ms = result.default_trial->time_ms;
  result.best = std::move(entry);
  result.best_metrics = best->metrics;
}

std::size_t rounds_beyond_budget(const Problem& problem, double round_ms, double search_ms) {
  const bool fits = round_ms * rounds_for_interval <= search_ms;
  return problem.plan.captured && fits ? rounds_for_interval : 0;
}

}  // namespace ocltune
