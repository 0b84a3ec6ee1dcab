#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/measure/pool/system.hpp"
#include "ocltune/measure/pool/worker_time.hpp"
#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

/// The coordinator's handle on one worker: its state in the protocol, and how long that has lasted.
/// With a launcher, the child process is the launcher, and a relay passes the worker's messages on.
class WorkerProcess {
 public:
  enum class State {
    /// Its launcher has not yet started the relay.
    queued,
    starting,
    idle,
    working,
    /// It has announced a stage, and has had no Go.
    waiting,
    /// It has called one of the problem's functions, and has had no result.
    calling,
  };

  /// Starts the worker's program, through the launcher or the wrapper if there is one.
  WorkerProcess(System& system, const PoolSettings& settings, std::size_t number);

  State state() const { return state_; }
  const StageNotice& notice() const { return notice_; }
  bool has_request() const {
    return state_ == State::working || state_ == State::waiting || state_ == State::calling;
  }
  /// Whether it has announced a stage of its request, and so was alive to receive it.
  bool has_begun() const { return has_request() && has_announced_; }
  /// Whether the time that passes counts towards a deadline.
  bool is_on_the_clock() const {
    return !paused_ && (state_ == State::starting || state_ == State::working);
  }
  /// Whether it has had its Go to compute the reference that its notice names.
  bool computes_reference() const {
    return has_request() && !granted_key_.empty() && granted_key_ == notice_.reference_key;
  }
  double stage_ms() const { return stage_ms_; }
  double request_ms() const { return request_ms_; }
  /// The longest that a run of its request has gone without a message.
  double longest_run_ms() const { return longest_run_ms_; }
  /// How long nothing has come from it.
  double silent_ms() const { return silent_ms_; }
  /// Whether its relay has confirmed every pause and restart.
  bool has_confirmed_orders() const { return orders_done_ == orders_given_; }

  /// Through a relay, a further call replaces the worker.
  void start(const std::shared_ptr<const std::string>& setup_frame, const Start& start);
  void begin(const Request& request);
  /// Of `references`, which may only grow, it first sends those that this process has not had.
  void go(const Go& go, const std::vector<ReferenceResults>& references);
  /// Makes the call that it is waiting on, and sends the result.
  void answer_call(const Functions& functions);
  void pause(bool paused);
  void charge(double spent_ms, WorkerTime& totals);
  /// Kills a worker. A launcher is left time to give up its place, which has_exited() awaits.
  void dismiss();
  bool has_exited();

  void watch(std::vector<pollfd>& watched) const { child_->watch(watched); }
  /// False once the child process has ended; its last messages can still be taken.
  bool exchange() { return child_->exchange(); }
  /// A Heartbeat comes out only if it tells of the worker's end. Throws for a damaged message.
  std::optional<Message> take();
  /// How the child process ended, with the last that it printed.
  std::string end_report();
  const std::string& errors() { return child_->errors(); }

 private:
  bool is_relayed_;
  const Clock& clock_;
  std::unique_ptr<Process> child_;
  State state_ = State::queued;
  StageNotice notice_;
  std::size_t references_sent_ = 0;
  std::string granted_key_;
  FunctionCall call_;
  /// It is kept so that the worker can still map its arrays.
  FunctionResult result_;
  bool has_announced_ = false;
  bool paused_ = false;
  double stage_ms_ = 0;
  double request_ms_ = 0;
  double longest_run_ms_ = 0;
  double silent_ms_ = 0;
  std::size_t orders_given_ = 0;
  std::size_t orders_done_ = 0;
  /// What comes before this order is confirmed is from a worker that has been replaced.
  std::size_t start_order_ = 0;
  double dismissed_at_ms_ = 0;
};

}  // namespace ocltune
