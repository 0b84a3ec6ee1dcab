#pragma once

#include <optional>

#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

/// How long a worker may stay in one stage, given what has been measured.
class Deadlines {
 public:
  Deadlines(const Timeouts& timeouts, const Problem& problem);

  void saw_build(double build_ms);
  /// The runs of the best verified configuration, and of the slowest one that was not cut short.
  void set_pace(std::optional<double> best_ms, double slowest_ms);
  /// A hang on a GPU that drives a display can reset the desktop, so none is repeated there.
  void forbid_repeated_hangs() { may_repeat_hangs_ = false; }
  bool may_repeat_hangs() const { return may_repeat_hangs_; }

  double run_ms() const;
  /// For configurations that must get their full time: the default, and finalists.
  double patient_run_ms() const;
  double stage_ms(const StageNotice& notice, bool patient) const;

  /// Whether a trial that timed out would now get clearly more time.
  bool would_wait_longer(const Trial& trial) const;

  static constexpr double start_ms = 120'000;

 private:
  Timeouts timeouts_;
  bool is_command_;
  bool default_is_reference_;
  bool may_repeat_hangs_ = true;
  double longest_build_ms_ = 0;
  std::optional<double> best_ms_;
  double slowest_ms_ = 0;
};

}  // namespace ocltune
