#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "ocltune/problem/trial.hpp"

namespace ocltune {

/// Turns configurations into trials: on a device, through a command, or from a recording.
class Runner {
 public:
  virtual ~Runner() = default;

  /// How many configurations it can work on at once.
  virtual std::size_t slots() const = 0;
  /// Which of the configurations that wait for a slot should be submitted next, by its index.
  virtual std::size_t choose(const std::vector<Config>& /*waiting*/) { return 0; }
  virtual void submit(const Config& config) = 0;
  /// Waits for any submitted configuration. Nothing means that the runner was interrupted,
  /// and has dropped those in flight.
  virtual std::optional<Trial> next_finished() = 0;
  /// Waits until next_finished() need not (false), or until there are more slots (true).
  virtual bool gains_slot() { return false; }
  /// Configurations whose finished trials have turned out untrustworthy, to be submitted again.
  virtual std::vector<Config> take_doubted() { return {}; }
  /// The clock that a time budget is spent by: real, or simulated.
  virtual double elapsed_ms() const = 0;
};

}  // namespace ocltune
