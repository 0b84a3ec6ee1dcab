#include "ocltune/measure/worker/timing_rules.hpp"

#include <algorithm>
#include <numeric>

#include "ocltune/base/statistics.hpp"

namespace ocltune {
namespace {

/// The fewest whose range is a 95 % interval for the median.
constexpr std::size_t rounds_for_interval = 6;
constexpr std::size_t most_rounds = 200;
/// How far a race may overrun its time to get those rounds.
constexpr double overrun_for_interval = 4;

/// Short runs are noisy and cheap, so they get more rounds before a verdict.
bool has_had_its_chance(std::size_t rounds, double spent_ms, const Speedup& leaders_lead) {
  return rounds >= 2 * rounds_for_interval || (rounds >= rounds_for_interval && spent_ms > 30) ||
         (rounds >= fewest_rounds && spent_ms > 150 && leaders_lead.low > 1.2);
}

}  // namespace

bool is_too_slow(double time_ms, double score, std::optional<double> best_score) {
  // Below a few ms, repeats cost nothing, and a scheduling hiccup could pass for slowness.
  return best_score && time_ms > 5 && lead(*best_score, score) > 10;
}

bool has_enough_runs(const std::vector<double>& times_ms, double behind) {
  const std::size_t runs = times_ms.size();
  const double total_ms = std::accumulate(times_ms.begin(), times_ms.end(), 0.0);
  if (behind > 2) return runs >= 5 || total_ms > 5;
  if (behind > 1.4) return runs >= 9 || (runs >= 2 && total_ms > 5) || total_ms > 50;
  return runs >= 25 || (runs >= 3 && total_ms > 15) || (runs >= 2 && total_ms > 60) ||
         total_ms > 200;
}

std::size_t race_leader(const std::vector<std::vector<double>>& scores) {
  const auto rank = [](const std::vector<double>& runs) {
    return std::pair(-static_cast<double>(runs.size()), median(runs));
  };
  return static_cast<std::size_t>(std::ranges::min_element(scores, {}, rank) - scores.begin());
}

bool has_room_for_interval(double round_ms, double time_limit_ms) {
  return (rounds_for_interval - 1) * round_ms <= overrun_for_interval * time_limit_ms;
}

void run_race(std::size_t finalists, double time_limit_ms,
              const std::function<RaceRun(std::size_t)>& run,
              std::optional<std::size_t> round_limit) {
  std::vector<std::vector<double>> scores(finalists);
  std::vector<double> spent_ms(finalists);
  std::vector<std::size_t> running(finalists);
  std::iota(running.begin(), running.end(), 0);
  // A fixed order would always give one finalist the same predecessor's caches.
  std::mt19937 random;
  for (std::size_t rounds = 1; rounds <= std::min(most_rounds, round_limit.value_or(most_rounds));
       ++rounds) {
    std::ranges::shuffle(running, random);
    for (const std::size_t finalist : running) {
      const RaceRun result = run(finalist);
      scores[finalist].push_back(result.score);
      spent_ms[finalist] += result.spent_ms;
    }
    const std::size_t leader = race_leader(scores);
    bool settled = true;
    std::erase_if(running, [&](std::size_t finalist) {
      const Speedup ahead = paired_lead(scores[leader], scores[finalist]);
      const bool judged = has_had_its_chance(rounds, spent_ms[finalist], ahead);
      if (finalist != leader || finalists == 1) settled = settled && judged && ahead.low > 0.98;
      return finalist != leader && judged && ahead.low > 1;
    });
    const double total_ms = std::accumulate(spent_ms.begin(), spent_ms.end(), 0.0);
    // Three rounds would do for the order, but prove no lead at 95 %.
    const std::size_t needed =
        total_ms > overrun_for_interval * time_limit_ms ? fewest_rounds : rounds_for_interval;
    if (settled || (total_ms > time_limit_ms && rounds >= needed)) return;
  }
}

}  // namespace ocltune
