#pragma once

#include <string>

#include "ocltune/device/measurement.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/problem/trial.hpp"

namespace ocltune {

struct Inspection {
  /// With the median time and the metrics, where it is `ok`.
  Trial trial;
  std::string options;
  std::string build_log;
  std::vector<LaunchTime> launches;
  /// Set for a wrong result too.
  std::optional<double> time_ms;
  DeviceInfo device;
};

/// Builds, checks and times one configuration: the default with `changes` laid over it, whose
/// values need not be in the parameters' lists. Nothing is stored. With an `output_folder`, each
/// output is saved there as NAME.npy, right or wrong.
Inspection inspect(const Problem& problem, const Config& changes, const PoolSettings& settings,
                   const std::string& output_folder = "");

}  // namespace ocltune
