#include "ocltune/measure/pool/worker_pool.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/measure/pool/scheduler.hpp"

namespace ocltune {

WorkerPool::WorkerPool(const Problem& problem, PoolSettings settings)
    : own_scheduler_(
          std::make_unique<Scheduler>(problem, std::move(settings), /*takes_several=*/false)),
      scheduler_(*own_scheduler_),
      group_(scheduler_.first_group()),
      wait_([this] { scheduler_.step(); }) {}

WorkerPool::WorkerPool(Scheduler& scheduler, DeviceGroup& group, std::function<void()> wait)
    : scheduler_(scheduler), group_(group), wait_(std::move(wait)) {}

WorkerPool::WorkerPool(WorkerPool& whole, const Problem& at_shape)
    : scheduler_(whole.scheduler_),
      group_(whole.group_),
      wait_(whole.wait_),
      shape_(at_shape.plan.sizes),
      shape_check_sizes_(at_shape.check_sizes) {}

WorkerPool::~WorkerPool() {
  if (shape_.empty() && scheduler_.is_spread()) scheduler_.close(group_);
}

const DeviceInfo& WorkerPool::device() const { return group_.device; }

const Clock& WorkerPool::clock() const { return scheduler_.clock(); }

std::size_t WorkerPool::spare_cores() const { return scheduler_.spare_cores(); }

void WorkerPool::run_behind(WorkerPool& foreground) {
  scheduler_.run_behind(foreground.scheduler_);
}

std::size_t WorkerPool::size() const { return std::max<std::size_t>(1, scheduler_.size(group_)); }

std::size_t WorkerPool::concurrent_timings() const {
  return std::max<std::size_t>(1, scheduler_.concurrent_timings(group_));
}

Deadlines& WorkerPool::deadlines() { return group_.at(shape_).deadlines; }

const WorkerTime& WorkerPool::time_spent() const { return group_.time_spent; }

void WorkerPool::set_best_score(std::optional<double> score) {
  group_.at(shape_).best_score = score;
}

Request WorkerPool::at_shape(Request request) const {
  request.shape = shape_;
  request.shape_check_sizes = shape_check_sizes_;
  return request;
}

void WorkerPool::submit(Request request) {
  group_.awaits_first = group_.awaits_first || request.goes_first;
  const auto place = request.goes_first ? group_.queue.begin() : group_.queue.end();
  group_.queue.insert(place, Job{at_shape(std::move(request))});
  // The worker starts now, though the caller may have more replies to think about.
  scheduler_.dispatch();
}

bool WorkerPool::has_reply() const {
  return group_.has_reply_ready() && !scheduler_.would_disturb_timing();
}

void WorkerPool::wait() {
  if (group_.loss && !group_.has_reply_ready()) {
    throw DeviceLost((scheduler_.is_spread() ? "no worker is left for " + group_.device.name + ": "
                                             : "the device has stopped answering: ") +
                     *group_.loss);
  }
  wait_();
}

std::optional<Reply> WorkerPool::next_reply() {
  while (!has_reply()) {
    if (scheduler_.is_cancelled()) {
      drop_requests();
      return std::nullopt;
    }
    wait();
  }
  scheduler_.update_pauses();
  return group_.hand_over();
}

bool WorkerPool::gains_worker() {
  for (std::size_t fewest = size(); !has_reply() && !scheduler_.is_cancelled(); wait()) {
    if (size() > fewest && !scheduler_.would_disturb_timing()) return true;
    fewest = std::min(fewest, size());
  }
  return false;
}

Reply WorkerPool::ask(Request request) {
  submit(std::move(request));
  std::optional<Reply> reply = next_reply();
  if (!reply) throw Cancelled();
  return std::move(*reply);
}

void WorkerPool::drop_requests() { scheduler_.drop_requests(group_); }

void WorkerPool::calibrate_with(const Config& default_config,
                                std::function<double(const Trial&)> score) {
  if (!scheduler_.is_spread()) return;
  group_.calibration.use(at_shape({.configs = {default_config}, .default_config = default_config}),
                         std::move(score));
}

std::vector<Config> WorkerPool::take_doubted() {
  return std::exchange(group_.at(shape_).doubted, {});
}

std::vector<WorkerReport> WorkerPool::reports() const {
  std::vector<WorkerReport> all;
  for (const auto& [number, replica] : group_.replicas) all.push_back(replica.report);
  return all;
}

std::size_t WorkerPool::trials_of_other_kinds() const {
  std::size_t trials = 0;
  for (const DeviceGroup& other : scheduler_.groups()) {
    if (&other != &group_) trials += other.trials_handed_over;
  }
  return trials;
}

}  // namespace ocltune
