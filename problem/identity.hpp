#pragma once

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// All that decides what is right in a problem, beside its source and launches. Trials and bests
/// are both keyed by it. Sizes, the values to try, constraints and the objective are no part of it.
ProblemIdentity identity_of(const Problem& problem);

/// A hash of the name and one of the content, for each of the problem's `files`.
std::string data_hashes(const Problem& problem);

}  // namespace ocltune
