#pragma once

#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"
#include "ocltune/problem/trial.hpp"

namespace ocltune {

/// A sentence for each kind of failure that one value of one parameter explains: all such failures
/// have the value, and no trial that has it worked.
std::vector<std::string> failure_hints(const Problem& problem, const std::vector<Trial>& trials);

}  // namespace ocltune
