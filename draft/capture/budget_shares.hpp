#pragma once

#include <span>

namespace ocltune::capture {

/// Starting workers and holding the finals take about this long, so less would buy no search.
constexpr double least_tuning_seconds = 4;

/// The part of `budget` for the first of several problems, which take `times_ms` in the program
/// with the longest first. What a search gains falls off as the inverse of its length, so the most
/// is saved where budgets go with the roots of the times. Problems that would get less than `least`
/// are left out, from the last one on.
double first_budget_share(std::span<const double> times_ms, double budget, double least);

}  // namespace ocltune::capture
