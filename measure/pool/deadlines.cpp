#include "ocltune/measure/pool/deadlines.hpp"

#include <algorithm>

namespace ocltune {
namespace {

constexpr double second_ms = 1000;

}  // namespace

Deadlines::Deadlines(const Timeouts& timeouts, const Problem& problem)
    : timeouts_(timeouts),
      is_command_(problem.traits.reports_metrics),
      default_is_reference_(problem.default_is_reference) {}

void Deadlines::saw_build(double build_ms) {
  longest_build_ms_ = std::max(longest_build_ms_, build_ms);
}

void Deadlines::set_pace(std::optional<double> best_ms, double slowest_ms) {
  best_ms_ = best_ms;
  slowest_ms_ = slowest_ms;
}

double Deadlines::run_ms() const {
  if (timeouts_.run_seconds) return *timeouts_.run_seconds * second_ms;
  if (!best_ms_) return (is_command_ ? 3600 : 60) * second_ms;
  // A simulator may well take longest over the best design.
  if (is_command_) return std::max(10 * second_ms, 10 * slowest_ms_);
  return std::max({2 * second_ms, 20 * *best_ms_, 3 * slowest_ms_});
}

double Deadlines::patient_run_ms() const {
  return timeouts_.run_seconds ? run_ms() : std::max(run_ms(), 60 * second_ms);
}

bool Deadlines::would_wait_longer(const Trial& trial) const {
  constexpr double clearly = 1.2;
  if (!may_repeat_hangs_ && (trial.bound_ms || trial.failed_sizes)) return false;
  if (trial.bound_ms) return run_ms() > clearly * *trial.bound_ms;
  // It overran either a compile or a run at a check size; its cost says how long it was given.
  const StageNotice overrun{.stage = trial.failed_sizes ? Stage::run : Stage::build,
                            .check_sizes = trial.failed_sizes};
  return stage_ms(overrun, false) > clearly * trial.cost_ms;
}

double Deadlines::stage_ms(const StageNotice& notice, bool patient) const {
  if (notice.stage == Stage::build) {
    if (timeouts_.build_seconds) return *timeouts_.build_seconds * second_ms;
    return std::max((patient ? 120 : 30) * second_ms, 10 * longest_build_ms_);
  }
  if (notice.stage == Stage::run && notice.in_reference && default_is_reference_) {
    // It shares the device with other workers' builds.
    return patient_run_ms() * (timeouts_.run_seconds ? 2 : 1);
  }
  if (notice.in_reference) return std::max(600 * second_ms, run_ms());
  if (notice.stage != Stage::run) return std::max(60 * second_ms, run_ms());
  // A check size may be far larger than the tuned one.
  return (patient ? patient_run_ms() : run_ms()) *
         (notice.check_sizes && !timeouts_.run_seconds ? 5 : 1);
}

}  // namespace ocltune
