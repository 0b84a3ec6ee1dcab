#pragma once

#include <vector>

#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

/// What a slot's worker has built ahead, and whether building batches has paid there.
class BatchRecord {
 public:
  /// Whether the request belongs to the last batch.
  bool expects(const Request& request) const;
  bool is_open() const { return !rest_.empty(); }

  /// Takes the batch out of a request where that would not pay.
  void begin(Request& request);
  /// Whether a trial that ended after `notice` failed in a batch, and must be repeated alone.
  bool must_repeat_alone(const Reply& reply, const StageNotice& notice);

 private:
  std::vector<Config> rest_;
  double trials_ms_ = 0;
  /// Spent on trials that had to be repeated.
  double wasted_ms_ = 0;
  /// A batch has crashed or stalled the compiler, which the rest of it would do again.
  bool has_lost_a_build_ = false;
};

}  // namespace ocltune
