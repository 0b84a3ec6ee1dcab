#pragma once

#include <functional>

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::blas {

/// The time of a configuration on one shape, in ms.
using ShapeTimer = std::function<double(const Config&, const Scope& shape)>;

/// What deploy_clblast() does once `latest` has won a tuning, and the copies are tuned. Without a
/// `timer`, the shapes are timed on the device. Throws Cancelled and DeviceLost.
Deployment deploy(const Problem& problem, const TuneSettings& settings, const BestEntry& latest,
                  const ShapeTimer& timer = {});

}  // namespace ocltune::blas
