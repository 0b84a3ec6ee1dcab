#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/tuner/pool/worker_time.hpp"
#include "ocltune/tuner/process/child.hpp"
#include "ocltune/tuner/worker/messages.hpp"

namespace ocltune {

/// The coordinator's handle on one worker: where it stands in the protocol, and for how long.
class WorkerProcess {
 public:
  enum class State {
    starting,
    idle,
    working,
    /// It has announced a stage, and has had no Go.
    waiting,
  };

  /// Executes this program again, through `wrapper` if there is one.
  WorkerProcess(const std::vector<std::string>& wrapper, const std::string& setup_frame);

  State state() const { return state_; }
  const StageNotice& notice() const { return notice_; }
  bool has_request() const { return state_ == State::working || state_ == State::waiting; }
  /// Whether the time that passes counts towards a deadline.
  bool is_on_the_clock() const {
    return !paused_ && (state_ == State::starting || state_ == State::working);
  }
  double stage_ms() const { return stage_ms_; }
  double request_ms() const { return request_ms_; }

  void begin(const Request& request);
  void go(const Go& go);
  void pause(bool paused);
  void kill() const;
  void charge(double spent_ms, WorkerTime& totals);

  void watch(std::vector<pollfd>& watched) const { child_.watch(watched); }
  /// False once the worker has ended; its last messages can still be taken.
  bool exchange() { return child_.exchange(); }
  std::optional<Message> take();
  /// How it ended, with the last that it printed.
  std::string last_words();

 private:
  Child child_;
  State state_ = State::starting;
  StageNotice notice_;
  bool paused_ = false;
  double stage_ms_ = 0;
  double request_ms_ = 0;
};

}  // namespace ocltune
