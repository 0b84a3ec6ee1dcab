#pragma once

#include "ocltune/models/dataset.hpp"
#include "ocltune/problem/objective.hpp"

namespace ocltune {

/// Appends the trial's row. A variable gains a value that it does not yet list.
void add_trial(Dataset& data, const Problem& problem, const Objective& objective,
               const Trial& trial, const Scope& sizes);

}  // namespace ocltune
