#pragma once

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Finds, verifies and stores the Pareto front of the problem's objectives on one kind of device.
TuneResult tune_front(const Problem& problem, const TuneSettings& settings, Store& store,
                      WorkerPool& pool, const Stopwatch& clock);

/// The same with each kind of device as an objective. All get one front, and one knee. Throws Error
/// where the workers have only one kind.
TuneResult tune_portable(const Problem& problem, const TuneSettings& settings, Store& store,
                         Scheduler& scheduler, const Stopwatch& clock);

}  // namespace ocltune
