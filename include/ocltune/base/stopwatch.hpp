#pragma once

#include <chrono>

namespace ocltune {

/// The system's steady clock. Tests derive one that they control.
class Clock {
 public:
  virtual ~Clock() = default;
  virtual double now_ms() const {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
  }
};

class Stopwatch {
 public:
  Stopwatch() = default;
  explicit Stopwatch(const Clock& clock) : clock_(&clock) {}

  double elapsed_ms() const { return now_ms() - start_ms_; }

 private:
  double now_ms() const { return clock_ != nullptr ? clock_->now_ms() : Clock().now_ms(); }

  const Clock* clock_ = nullptr;
  double start_ms_ = now_ms();
};

}  // namespace ocltune
