#pragma once

#include <functional>

#include "ocltune/tuner/tuning/finals.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Runs a search and its finals. An interrupt or a lost device ends them early, and is noted in
/// `result`, as is the search's time if `phases` has not set it.
void run_phases(const std::function<void()>& phases, const Stopwatch& clock, TuneResult& result);

/// Those that a best can hold.
Scope finite_metrics(Scope metrics);

/// The median of whole runs, of each launch and of each metric.
Measurement median_run(const std::vector<Measurement>& runs);

/// The lead of the first over the second, as the ratio of their medians, with its interval.
Speedup speedup_over(const std::vector<double>& scores, const std::vector<double>& others);

/// The winner of the finals, with its evidence.
FrontMember member_of(const FinalsResult& finals);
/// An `ok` trial that has had no finals.
FrontMember member_of(const Trial& trial);

/// Puts the winner of the finals into `result`.
void name_winner(const FinalsResult& finals, BestEntry entry, TuneResult& result);

/// The same for a search that ended without finals, by the times of the search.
void name_best_so_far(const TrialHistory& history, BestEntry entry,
                      const std::optional<BestEntry>& stored, TuneResult& result);

/// The rounds against the default that are held even where the budget is spent. `exec` applies only
/// a winner with a speedup, so a captured problem gets enough for one, unless they would take
/// longer than its search did.
std::size_t rounds_beyond_budget(const Problem& problem, double round_ms, double search_ms);

}  // namespace ocltune
