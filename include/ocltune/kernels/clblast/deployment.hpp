#pragma once

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Times the device's stored bests against CLBlast's own on small, large and narrow shapes. Checks
/// and stores the fastest choice that is nowhere slower: one set for each of the routine's kernels,
/// and for GEMM the size at which to change between them. tune() does this by itself, and its
/// deployment is then returned. Nothing for other problems, or an unfinished tuning.
std::optional<Deployment> deploy_clblast(const Problem& problem, const TuneSettings& settings,
                                         const TuneResult& result);

}  // namespace ocltune
