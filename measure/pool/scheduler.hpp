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
/// scheduler.cpp moves jobs and messages, scheduler_workers.cpp starts workers and deals with
/// their loss, and scheduler_blame.cpp decides what an outcome says of its candidate.
class Scheduler {
 public:
  /// Starts the workers. Without `takes_several`, the device must name a single one.
  Scheduler(const Problem& problem, PoolSettings settings, bool takes_several,
            System& system = System::real());
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler();

  /// Waits for the first handshake. Throws Error if no worker can start, or Cancelled.
  DeviceGroup& first_group();
  /// In the order of their first workers' arrival. References stay valid.
  std::deque<DeviceGroup>& groups() { return groups_; }

  /// Hands out jobs and turns, waits a moment for the workers, and takes in what they say.
  void step(int wait_ms = poll_interval_ms);
  void dispatch();
  /// Call it before work that keeps the coordinator from step().
  void update_pauses();
  /// Makes this scheduler advance with the steps of another, which must outlive it. Its workers are
  /// paused while the other times this host's CPU.
  void run_behind(Scheduler& foreground);
  void drop_requests(DeviceGroup& group);
  /// Lets its workers go.
  void close(DeviceGroup& group);

  const Clock& clock() const { return system_; }
  /// Cores of this host for which it has no worker.
  std::size_t spare_cores() const;
  /// Whether workers of one kind may be on different hardware.
  bool is_spread() const { return is_launched() || has_several_devices_; }
  bool is_cancelled() const { return settings_.cancel != nullptr && *settings_.cancel; }
  /// Whether work in the coordinator would disturb a timing.
  bool would_disturb_timing() const;
  /// Whether a device of this host has yet to be heard from.
  bool expects_devices() const { return !is_launched() && expects_workers(); }
  /// The same for any worker, which may wait long in a batch system's queue.
  bool expects_workers() const;
  /// Its workers that are present, and are no outliers.
  std::size_t size(const DeviceGroup& group) const;
  /// How many of those can be timed at once.
  std::size_t concurrent_timings(const DeviceGroup& group) const;

 private:
  using State = WorkerProcess::State;
  static constexpr int poll_interval_ms = 50;

  bool is_launched() const { return !settings_.launcher.empty(); }
  bool is_timing_own_cpu() const;
  bool is_disturbed_by_coordinator(const Slot& slot) const;
  bool must_yield(const Slot& slot) const;
  bool is_calibrating(const DeviceGroup& group,
                      std::optional<std::size_t> replica = std::nullopt) const;
  void find_job(Slot& slot);
  void answer_calls();
  void poll_workers(int wait_ms);
  void listen(Slot& slot);
  void receive(Slot& slot, Message& message, double build_ms);
  void check_deadline(Slot& slot);

  void add_slots(std::size_t count);
  void start_worker(Slot& slot);
  void stop_worker(Slot& slot);
  void on_arrival(Slot& slot, const Arrival& arrival);
  void on_hello(Slot& slot, const Hello& hello);
  DeviceGroup& group_for(const DeviceInfo& device);
  void join(Slot& slot, DeviceGroup& group, const Hello& hello);
  void clear_slot(Slot& slot);
  void retire(Slot& slot, const std::string& reason);
  void lose(Slot& slot, const std::string& reason);
  void relaunch();
  void check_groups();
  void notify_once(const std::string& sentence);

  double deadline_ms(const Slot& slot) const;
  /// Without `end_report`, it has overrun its deadline.
  void worker_ended(Slot& slot, const std::optional<std::string>& end_report);
  void conclude(Slot& slot, Reply reply);
  void conclude_calibration(Slot& slot, Reply reply);
  void count_lost_worker(Slot& slot, const std::string& reason);

  System& system_;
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
  std::vector<std::unique_ptr<WorkerProcess>> exiting_;
  /// Of workers whose group is not known yet.
  WorkerTime time_spent_;
  std::size_t arrivals_ = 0;
  bool has_remote_workers_ = false;
  Stopwatch since_start_{system_};
  Scheduler* foreground_ = nullptr;
  std::vector<Scheduler*> background_;
  std::string last_error_;
  /// Held back while they may yet become the run's one error.
  std::vector<std::string> notices_;
  std::set<std::string> notified_;
};

}  // namespace ocltune
