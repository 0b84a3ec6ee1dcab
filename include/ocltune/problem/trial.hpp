#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/models/observation.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {

/// What was measured of one configuration. It is the same under every objective.
struct Trial {
  Config config;
  Status status = Status::ok;
  /// Of a typical run. Set when the status is `ok`.
  std::optional<double> time_ms;
  /// For `too_slow` and `timeout`: a run takes at least this long.
  std::optional<double> bound_ms;
  /// What building and measuring took.
  double cost_ms = 0;
  /// Named results of a `command`.
  Scope metrics;
  /// Why it failed: the compiler's log, the first wrong element, the signal.
  std::string detail;
  /// Set where it failed only at one of the problem's `check_sizes`.
  std::optional<Scope> failed_sizes;
  /// It passed the problem's `check_sizes`.
  bool verified = false;
  /// It comes from the store, not from this run.
  bool reused = false;
  /// The problem's sizes when it was measured.
  Scope sizes;
  /// The named metrics of each timed run, `time_ms` among them.
  std::vector<Scope> runs;
};

/// A check size that could not be tried.
struct SkippedCheck {
  Scope sizes;
  std::string reason;
};

}  // namespace ocltune
