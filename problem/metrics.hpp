#pragma once

#include "ocltune/space/value.hpp"

namespace ocltune {

/// A command printed metrics, but no time. Its trial's time is then only how long it ran.
inline bool lacks_time(const Scope& metrics) {
  return !metrics.empty() && !metrics.contains("time_ms");
}

}  // namespace ocltune
