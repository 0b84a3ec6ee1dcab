#pragma once

#include <functional>

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Runs `tune_kind` for each kind of device that the fleet has or comes to have, side by side, and
/// gathers the results. An Error ends only its own kind's run, unless every kind has one.
TuneResult tune_each_kind(Fleet& fleet, const std::function<TuneResult(WorkerPool&)>& tune_kind);

}  // namespace ocltune
