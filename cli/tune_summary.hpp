#pragma once

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

void print_tune_summary(const Problem& problem, const TuneResult& result);
void print_deployment(const Deployment& deployment);

/// On standard error: why a run ended early, or gave no result.
void explain_end(const Problem& problem, const TuneResult& result);

}  // namespace ocltune::cli
