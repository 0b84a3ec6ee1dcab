#pragma once

#include <vector>

#include "ocltune/models/observation.hpp"

namespace ocltune {

bool is_measured(const Observation& trial);
/// It has no time, but is known to be slow.
bool is_cut_short(const Observation& trial);

/// At most `limit` trials to learn from: the best, the latest, and an even spread of the rest.
/// They are ordered best first, and those that failed come last.
std::vector<Observation> telling_trials(const std::vector<Observation>& trials, std::size_t limit);

/// What a model learns to predict for trials ordered best first: standardised, and higher is
/// better. It follows speed rather than time, so that the slow tail does not take the model's
/// attention. A failure counts as one of the slowest, which teaches the model to avoid its like.
/// With more `breadth`, differences among the slower trials count for more.
std::vector<double> merits(const std::vector<Observation>& trials, double breadth = 2);

/// Shifted and scaled to a mean of 0 and, unless all are equal, a variance of 1.
std::vector<double> standardised(std::vector<double> values);

}  // namespace ocltune
