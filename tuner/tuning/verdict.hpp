#pragma once

#include "ocltune/tuner/tuning/finals.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// The median of whole runs and of each launch.
Measurement median_run(const std::vector<Measurement>& runs);

/// The lead of the first over the second, as the ratio of their medians, with its interval.
Speedup speedup_over(const std::vector<double>& scores, const std::vector<double>& others);

/// Puts the winner of the finals into `result`.
void name_winner(const FinalsResult& finals, BestEntry entry, TuneResult& result);

/// The same for a search that ended without finals, by the times of the search.
void name_best_so_far(const TrialHistory& history, BestEntry entry,
                      const std::optional<BestEntry>& stored, TuneResult& result);

}  // namespace ocltune
