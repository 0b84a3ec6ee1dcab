#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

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

/// Runs the request's configurations in rounds, each in a random order, until its time is spent.
/// If it drops losers, it also ends once the leader is known to be within 2 % of the best.
void run_race(const Request& request, const std::function<RaceRun(std::size_t)>& run);

/// Of those that lasted to the final round, the one with the lowest median.
std::size_t race_leader(const std::vector<std::vector<double>>& scores);

}  // namespace ocltune
