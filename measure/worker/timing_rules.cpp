#include "ocltune/measure/worker/timing_rules.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "ocltune/base/statistics.hpp"

namespace ocltune {
namespace {

/// Short runs are noisy and cheap, so they get more rounds before they are called slower.
bool has_had_its_chance(std::size_t rounds, double spent_ms) {
  return rounds >= 2 * rounds_for_interval || (rounds >= rounds_for_interval && spent_ms > 30);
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

void run_race(const Request& request, const std::function<RaceRun(std::size_t)>& run) {
  const std::size_t count = request.configs.size();
  std::vector<std::vector<double>> scores(count);
  std::vector<double> spent_ms(count);
  std::vector<std::size_t> running(count);
  std::iota(running.begin(), running.end(), 0);
  // A fixed order would always give one configuration the same predecessor's caches.
  std::mt19937_64 random(request.seed);
  for (std::size_t rounds = 1; rounds <= request.most_rounds; ++rounds) {
    std::ranges::shuffle(running, random);
    for (const std::size_t index : running) {
      const RaceRun result = run(index);
      scores[index].push_back(result.score);
      spent_ms[index] += result.spent_ms;
    }
    if (rounds < request.fewest_rounds) continue;
    if (std::accumulate(spent_ms.begin(), spent_ms.end(), 0.0) > request.time_limit_ms) return;
    if (!request.drops_losers) continue;
    const std::size_t leader = race_leader(scores);
    bool settled = true;
    std::erase_if(running, [&](std::size_t index) {
      const double least_lead = paired_lead(scores[leader], scores[index]).low;
      const bool is_known = has_had_its_chance(rounds, spent_ms[index]);
      if (index != leader || count == 1) settled = settled && is_known && least_lead > 0.98;
      return index != leader && is_known && least_lead > 1;
    });
    if (settled) return;
  }
}

}  // namespace ocltune
