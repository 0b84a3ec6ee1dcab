#include "ocltune/tuner/tuning/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/base/statistics.hpp"
#include "ocltune/measure/worker/timing_rules.hpp"

namespace ocltune {

Measurement median_run(const std::vector<Measurement>& runs) {
  std::vector<double> times_ms;
  std::map<std::string, std::vector<double>> launch_times_ms;
  for (const Measurement& run : runs) {
    times_ms.push_back(run.time_ms);
    for (const LaunchTime& launch : run.launches) {
      launch_times_ms[launch.kernel].push_back(launch.time_ms);
    }
  }
  Measurement typical = runs.back();
  typical.time_ms = median(times_ms);
  for (LaunchTime& launch : typical.launches) {
    launch.time_ms = median(launch_times_ms.at(launch.kernel));
  }
  return typical;
}

Speedup speedup_over(const std::vector<double>& scores, const std::vector<double>& others) {
  const Speedup paired = paired_lead(scores, others);
  const double value = lead(median(scores), median(others));
  return {value, std::min(paired.low, value), std::max(paired.high, value)};
}

void name_winner(const std::vector<Finalist>& finalists, BestEntry entry,
                 const std::optional<Config>& stored_best, TuneResult& result) {
  if (finalists.empty()) return;
  std::vector<std::vector<double>> scores(finalists.size());
  std::ranges::transform(finalists, scores.begin(), &Finalist::scores);
  const Finalist* winner = &finalists[race_leader(scores)];
  const auto is_beaten = [&](const Finalist& other) {
    return paired_lead(winner->scores, other.scores).low > 1;
  };
  for (const Finalist& finalist : finalists) {
    if (finalist.config == stored_best && !is_beaten(finalist)) winner = &finalist;
  }

  const Measurement typical = median_run(winner->runs);
  entry.config = winner->config;
  entry.time_ms = typical.time_ms;
  entry.checked_sizes = winner->checked_sizes;
  for (const LaunchTime& launch : typical.launches) {
    entry.local_bytes = std::max(entry.local_bytes, launch.local_bytes);
  }
  for (const Finalist& finalist : finalists) {
    if (&finalist != winner && !is_beaten(finalist)) result.tied.push_back(finalist.config);
    if (finalist.config != entry.default_config) continue;
    entry.default_time_ms = result.default_trial->time_ms = median_run(finalist.runs).time_ms;
    const Speedup speedup = speedup_over(winner->scores, finalist.scores);
    // The objective may have no value for the default.
    if (std::isfinite(speedup.high)) entry.speedup = speedup;
  }
  result.best = std::move(entry);
  result.best_metrics = typical.metrics;
  result.best_launches = typical.launches;
  result.skipped_checks = winner->skipped_checks;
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
  entry.config = best->config;
  entry.time_ms = *best->time_ms;
  if (result.default_trial) entry.default_time_ms = result.default_trial->time_ms;
  result.best = std::move(entry);
  result.best_metrics = best->metrics;
}

}  // namespace ocltune
