#pragma once

#include <vector>

#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Orders trials from best to worst. Those that failed come last.
bool is_better(const Observation& left, const Observation& right);

/// At most `limit` trials to learn from, best first: the best, and an even spread of the rest.
std::vector<Observation> telling_trials(const std::vector<Observation>& trials, std::size_t limit);

/// What a model learns to predict for trials ordered best first. Higher is better.
/// It follows speed rather than time, so that the slow tail does not take the model's attention.
std::vector<double> merits(const std::vector<Observation>& trials);

/// Shifted and scaled to a mean of 0 and, unless all are equal, a variance of 1.
std::vector<double> standardised(std::vector<double> values);

}  // namespace ocltune
