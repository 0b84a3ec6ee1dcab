#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "ocltune/measure/pool/deadlines.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/measure/pool/worker_report.hpp"
#include "ocltune/measure/pool/worker_time.hpp"
#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

class Clock;
class Scheduler;
struct DeviceGroup;

/// Worker processes on one kind of device. They build in parallel, and those that share hardware
/// run one at a time; on a CPU the others are paused meanwhile. A worker that dies or overruns a
/// deadline is replaced, and its request gets a reply that says so. The request of a launched
/// worker that is lost goes to another.
class WorkerPool {
 public:
  /// Starts workers, and waits for the first handshake. Throws Error if the device cannot be
  /// opened.
  WorkerPool(const Problem& problem, PoolSettings settings);
  /// One group of a scheduler. `wait` must return after the scheduler's next step.
  WorkerPool(Scheduler& scheduler, DeviceGroup& group, std::function<void()> wait);
  /// The workers of `whole`, for its problem at other sizes. The two share their replies, whose
  /// trials name the sizes, but each has its own deadlines and best score.
  WorkerPool(WorkerPool& whole, const Problem& at_shape);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;
  ~WorkerPool();

  const DeviceInfo& device() const;
  const Clock& clock() const;
  /// Cores of this host that the workers leave idle.
  std::size_t spare_cores() const;
  /// From now on this pool also advances while `foreground` waits, except during its timings.
  void run_behind(WorkerPool& foreground);
  /// The workers that can take requests now, but at least 1.
  std::size_t size() const;
  /// How many of them can be timed at once.
  std::size_t concurrent_timings() const;
  Deadlines& deadlines();
  const WorkerTime& time_spent() const;
  void set_best_score(std::optional<double> score);

  void submit(Request request);
  /// On one device, it returns only while no worker is being timed, so the caller's work disturbs
  /// none. Nothing after cancellation, which drops every request. Throws DeviceLost.
  std::optional<Reply> next_reply();
  /// Whether next_reply() would not wait.
  bool has_reply() const;
  /// Waits until next_reply() need not (false), or until size() has grown (true).
  bool gains_worker();
  /// One request, where none is in flight. Throws Cancelled.
  Reply ask(Request request);
  void drop_requests();

  /// Where workers are spread over hardware, each measures this before anything else, and an
  /// outlier gets no requests.
  void calibrate_with(const Config& default_config, std::function<double(const Trial&)> score);
  /// Configurations whose replies came from a worker that has since proved an outlier.
  std::vector<Config> take_doubted();
  /// Empty for a single device of this host.
  std::vector<WorkerReport> reports() const;
  std::size_t trials_of_other_kinds() const;

 private:
  void wait();
  Request at_shape(Request request) const;

  std::unique_ptr<Scheduler> own_scheduler_;
  Scheduler& scheduler_;
  DeviceGroup& group_;
  std::function<void()> wait_;
  /// Empty unless it is a part of another pool.
  Scope shape_;
  std::vector<Scope> shape_check_sizes_;
};

}  // namespace ocltune
