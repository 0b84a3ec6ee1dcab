#include "ocltune/tuner/tuning/verdict.hpp"

#include <algorithm>

#include "ocltune/tuner/statistics.hpp"
#include "ocltune/tuner/worker/timing_rules.hpp"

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

void name_winner(const std::vector<Contestant>& contestants, BestEntry entry,
                 const std::optional<Config>& stored_best, TuneResult& result) {
  if (contestants.empty()) return;
  std::vector<std::vector<double>> scores(contestants.size());
  std::ranges::transform(contestants, scores.begin(), &Contestant::scores);
  const Contestant* winner = &contestants[race_leader(scores)];
  const auto is_beaten = [&](const Contestant& other) {
    return paired_lead(winner->scores, other.scores).low > 1;
  };
  for (const Contestant& contestant : contestants) {
    if (contestant.config == stored_best && !is_beaten(contestant)) winner = &contestant;
  }

  const Measurement typical = median_run(winner->runs);
  entry.config = winner->config;
  entry.time_ms = typical.time_ms;
  entry.checked_sizes = winner->checked_sizes;
  for (const LaunchTime& launch : typical.launches) {
    entry.local_bytes = std::max(entry.local_bytes, launch.local_bytes);
  }
  for (const Contestant& contestant : contestants) {
    if (&contestant != winner && !is_beaten(contestant)) result.tied.push_back(contestant.config);
    if (contestant.config != entry.default_config) continue;
    entry.default_time_ms = result.default_trial->time_ms = median_run(contestant.runs).time_ms;
    entry.speedup = speedup_over(winner->scores, contestant.scores);
  }
  result.best = std::move(entry);
  result.best_metrics = typical.metrics;
  result.best_launches = typical.launches;
  result.skipped_checks = winner->skipped_checks;
}

void name_best_so_far(const TrialBook& book, BestEntry entry,
                      const std::optional<BestEntry>& stored, TuneResult& result) {
  const Trial* best = book.best();
  if (best == nullptr) return;
  if (stored) {
    // Noise only adds time, so a lead over the lower of the stored best's two times is real.
    const Trial* same = book.find(stored->config);
    const Objective& objective = book.objective();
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
