#pragma once

#include <deque>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/measure/pool/slot.hpp"

namespace ocltune {

/// All the workers of a run, on any devices and hosts, sorted into a group for each kind of device.
/// scheduler.cpp moves jobs and messages, scheduler_staffing.cpp starts workers and deals with
/// their loss, and scheduler_blame.cpp decides what an outcome says of its candidate.
class Scheduler {
 public:
  /// Starts the workers. Without `takes_several`, the device must name a single one.
  Scheduler(const Problem& problem, PoolSettings settings, bool takes_several);
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Waits for the first handshake. Throws Error if no worker can start, or Cancelled.
  DeviceGroup& first_group();
  /// In the order of their first workers' arrival. References stay valid.
  std::deque<DeviceGroup>& groups() { return groups_; }

  /// Hands out jobs and turns, waits a moment for the workers, and takes in what they say.
  void step();
  void dispatch();
  /// Call it before work that keeps the coordinator from step().
  void resume_bystanders();
  void drop_requests(DeviceGroup& group);
  /// Lets its workers go.
  void close(DeviceGroup& group);

  /// Whether workers of one kind may be on different hardware.
  bool is_spread() const { return is_launched() || has_several_devices_; }
  bool is_cancelled() const { return settings_.cancel != nullptr && *settings_.cancel; }
  /// Whether work in the coordinator would disturb a timing.
  bool must_keep_still() const;
  /// Whether a device of this host has yet to be heard from.
  bool expects_devices() const;
  /// Its workers that are present, and not out of line.
  std::size_t size(const DeviceGroup& group) const;
  /// How many of those can be timed at once.
  std::size_t concurrent_timings(const DeviceGroup& group) const;

 private:
  using State = WorkerProcess::State;

  bool is_launched() const { return !settings_.launcher.empty(); }
  bool is_disturbed_by_coordinator(const Slot& slot) const;
  bool must_yield(const Slot& slot) const;
  bool is_calibrating(const DeviceGroup& group,
                      std::optional<std::size_t> replica = std::nullopt) const;
  void find_job(Slot& slot);
  void answer_calls();
  void poll_workers();
  void listen(Slot& slot);
  void receive(Slot& slot, Message& message, double build_ms);
  void watch_clock(Slot& slot);

  void add_slots(std::size_t count);
  void start_worker(Slot& slot);
  void stop_worker(Slot& slot);
  void welcome(Slot& slot, const Arrival& arrival);
  void greet(Slot& slot, const Hello& hello);
  DeviceGroup& group_for(const DeviceInfo& device);
  void join(Slot& slot, DeviceGroup& group, const Hello& hello);
  void vacate(Slot& slot);
  void retire(Slot& slot, const std::string& reason);
  void lose(Slot& slot, const std::string& reason);
  void relaunch();
  void review_staff();
  void notify(const std::string& sentence);

  double deadline_ms(const Slot& slot) const;
  /// Without `last_words`, it has overrun its deadline.
  void worker_ended(Slot& slot, const std::optional<std::string>& last_words);
  void conclude(Slot& slot, Reply reply);
  void conclude_calibration(Slot& slot, Reply reply);
  void excuse_job(Slot& slot, const std::string& reason);

  PoolSettings settings_;
  bool uses_device_;
  bool has_several_devices_;
  std::string own_host_ = host_identity();
  Functions functions_;
  /// Workers map them, so they must last.
  NamedBytes files_;
  std::shared_ptr<const std::string> setup_frame_;
  Deadlines first_deadlines_;
  std::deque<DeviceGroup> groups_;
  std::deque<Slot> slots_;
  std::vector<std::unique_ptr<WorkerProcess>> leaving_;
  /// Of workers whose group is not known yet.
  WorkerTime time_spent_;
  std::size_t arrivals_ = 0;
  bool has_remote_workers_ = false;
  Stopwatch since_start_;
  std::string last_trouble_;
  /// Held back while they may yet become the run's one error.
  std::vector<std::string> unsaid_;
  std::set<std::string> said_;
};

}  // namespace ocltune
