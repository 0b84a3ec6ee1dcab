#pragma once

#include <vector>

#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

/// What a slot's worker has built ahead, and whether building batches has paid there.
struct BatchRecord {
  /// The configurations of its last batch that it has yet to be given.
  std::vector<Config> rest;
  double trials_ms = 0;
  /// Spent on trials that failed in a batch, and were then repeated alone.
  double wasted_ms = 0;
  /// A batch has crashed or stalled the compiler, which the rest of it would do again.
  bool has_lost_a_build = false;

  bool pays() const { return !has_lost_a_build && wasted_ms <= 500 + 0.15 * trials_ms; }
};

}  // namespace ocltune
