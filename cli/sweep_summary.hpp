#pragma once

#include <vector>

#include "ocltune/tuner/tuning/sweep.hpp"

namespace ocltune::cli {

/// Each case on a line, with its configuration.
void print_rule(const std::vector<RuleCase>& rule);
/// The rule, and what it gains at each shape.
void print_sweep(const SweepResult& sweep);

}  // namespace ocltune::cli
