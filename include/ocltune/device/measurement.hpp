#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct LaunchTime {
  std::string kernel;
  /// Summed over the passes of a loop.
  double time_ms = 0;
  std::size_t local_bytes = 0;
};

/// One run of one configuration.
struct Measurement {
  double time_ms = 0;
  std::vector<LaunchTime> launches;
  Scope metrics;
};

/// What a worker is doing. It decides which deadline applies, who is blamed for a crash,
/// and whether the worker must have the device to itself.
enum class Stage { prepare, build, run, check };

/// Returns when the worker may go on.
using StageListener = std::function<void(Stage)>;

}  // namespace ocltune
