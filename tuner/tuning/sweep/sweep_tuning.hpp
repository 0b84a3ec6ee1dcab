#pragma once

#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"

namespace ocltune {

/// A whole sweep on one kind of device: the defaults, the search, the finals and the stored rule.
TuneResult tune_shapes(const std::vector<ShapeProblem>& shapes, const TuneSettings& settings,
                       Store& store, WorkerPool& pool, const Stopwatch& clock);

}  // namespace ocltune
