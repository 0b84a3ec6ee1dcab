#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace ocltune {

/// What a race needs to put its finalists in order.
constexpr std::size_t fewest_rounds = 3;

/// Whether a correct candidate is so far behind the best that one run says enough.
bool is_too_slow(double time_ms, double score, std::optional<double> best_score);

/// Whether further runs are unlikely to change a candidate's place in the search.
/// `behind` is the best configuration's lead over the candidate's fastest run.
bool has_enough_runs(const std::vector<double>& times_ms, double behind);

struct RaceRun {
  double score = 0;
  /// What the run took out of the race's time.
  double spent_ms = 0;
};

/// Runs the finalists in turns, dropping those that are clearly behind, until the leader is known
/// to be within 2 % of the best or the time is spent.
void run_race(std::size_t finalists, double time_limit_ms,
              const std::function<RaceRun(std::size_t)>& run,
              std::optional<std::size_t> round_limit = std::nullopt);

/// Whether a race would go on for the rounds that a 95 % interval needs.
bool has_room_for_interval(double round_ms, double time_limit_ms);

/// Of those that lasted to the final round, the one with the lowest median.
std::size_t race_leader(const std::vector<std::vector<double>>& scores);

}  // namespace ocltune
