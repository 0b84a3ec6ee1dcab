#pragma once

#include <functional>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Runs `tune_kind` for each kind of device that the scheduler has or comes to have, side by side,
/// and gathers the results. An Error ends only its own kind's run, unless every kind has one.
TuneResult tune_each_kind(Scheduler& scheduler,
                          const std::function<TuneResult(WorkerPool&)>& tune_kind);

}  // namespace ocltune
