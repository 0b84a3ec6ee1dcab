#pragma once

#include "ocltune/measure/pool/system.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// tune() without the deployment, with the workers and the time that `system` gives.
TuneResult find_winners(const Problem& problem, const TuneSettings& settings,
                        System& system = System::real());

}  // namespace ocltune
