#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ocltune/tuner/pool/deadlines.hpp"
#include "ocltune/tuner/pool/worker_time.hpp"
#include "ocltune/tuner/worker/messages.hpp"

namespace ocltune {

struct PoolSettings {
  /// An index, "cpu", "gpu" or part of a name. Empty: the first GPU, else the first device.
  std::string device;
  /// 0: one a core, up to four, for kernels; one for a command.
  std::size_t workers = 0;
  Timeouts timeouts;
  /// Set it, from any thread or a signal handler, to stop at once.
  const std::atomic<bool>* cancel = nullptr;
  /// A program, with arguments, through which workers are started.
  std::vector<std::string> wrapper;
  std::optional<Scope> device_properties;
};

/// No worker can use the device any more.
class DeviceLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Cancellation came before there was anything to report.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : runtime_error("interrupted") {}
};

/// Worker processes on one device. They build in parallel and run one at a time; on a CPU the
/// others are paused meanwhile. A worker that dies or overruns a deadline is replaced, and its
/// request gets a reply that says so.
class WorkerPool {
 public:
  /// Waits for the first handshake. Throws Error if the device cannot be opened.
  WorkerPool(const Problem& problem, PoolSettings settings);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  const DeviceInfo& device() const { return *device_; }
  std::size_t size() const;
  Deadlines& deadlines() { return deadlines_; }
  const WorkerTime& time_spent() const { return time_spent_; }
  void set_best_score(std::optional<double> score) { best_score_ = score; }

  void submit(Request request);
  /// Returns only while no worker is being timed, so the caller's work disturbs none.
  /// Nothing after cancellation, which drops every request. Throws DeviceLost.
  std::optional<Reply> next_reply();
  /// One request, where none is in flight. Throws Cancelled.
  Reply ask(Request request);
  void drop_requests();

 private:
  struct Job;
  struct Slot;

  void start_worker(Slot& slot);
  void dispatch();
  void grant();
  void pause_all_but_holder();
  void poll_workers();
  double deadline_ms(const Slot& slot) const;
  /// Takes one message, if there is one. A worker sends no more until it has had an answer.
  bool receive(Slot& slot);
  void greet(Slot& slot, const Hello& hello);
  void worker_ended(Slot& slot, bool timed_out);
  void conclude(Slot& slot, Reply reply);
  void retire(Slot& slot, const std::string& reason);
  void stop_worker(Slot& slot);
  void release(const Slot& slot);
  bool is_cancelled() const { return settings_.cancel != nullptr && *settings_.cancel; }
  bool first_has_begun() const;
  bool has_reply_ready() const;

  PoolSettings settings_;
  std::string setup_frame_;
  Deadlines deadlines_;
  std::optional<DeviceInfo> device_;
  std::optional<double> best_score_;
  std::vector<Slot> slots_;
  std::vector<Job> queue_;
  std::deque<Reply> replies_;
  WorkerTime time_spent_;
  const Slot* holder_ = nullptr;
  bool reference_has_worked_ = false;
};

}  // namespace ocltune
