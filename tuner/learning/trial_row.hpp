#pragma once

#include "ocltune/models/measurements.hpp"
#include "ocltune/tuner/problem/objective.hpp"

namespace ocltune {

/// Appends the trial's row. A variable gains a value that it does not yet list.
void add_trial(Measurements& data, const Problem& problem, const Objective& objective,
               const Trial& trial, const Scope& sizes);

}  // namespace ocltune
