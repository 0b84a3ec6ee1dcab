#include "ocltune/tuner/pool/worker_pool.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/tuner/pool/fleet.hpp"

namespace ocltune {

WorkerPool::WorkerPool(const Problem& problem, PoolSettings settings)
    : own_fleet_(std::make_unique<Fleet>(problem, std::move(settings), /*takes_several=*/false)),
      fleet_(*own_fleet_),
      crew_(fleet_.first_crew()),
      wait_([this] { fleet_.step(); }) {}

WorkerPool::WorkerPool(Fleet& fleet, Crew& crew, std::function<void()> wait)
    : fleet_(fleet), crew_(crew), wait_(std::move(wait)) {}

WorkerPool::~WorkerPool() {
  if (fleet_.is_spread()) fleet_.close(crew_);
}

const DeviceInfo& WorkerPool::device() const { return crew_.device; }

std::size_t WorkerPool::size() const { return std::max<std::size_t>(1, fleet_.size(crew_)); }

std::size_t WorkerPool::lanes() const { return std::max<std::size_t>(1, fleet_.lanes(crew_)); }

Deadlines& WorkerPool::deadlines() { return crew_.deadlines; }

const WorkerTime& WorkerPool::time_spent() const { return crew_.time_spent; }

void WorkerPool::set_best_score(std::optional<double> score) { crew_.best_score = score; }

void WorkerPool::submit(Request request) {
  crew_.awaits_first = crew_.awaits_first || request.goes_first;
  const auto place = request.goes_first ? crew_.queue.begin() : crew_.queue.end();
  crew_.queue.insert(place, Job{std::move(request)});
  // The worker starts now, though the caller may have more replies to think about.
  fleet_.dispatch();
}

bool WorkerPool::can_return() const { return crew_.has_reply_ready() && !fleet_.must_keep_still(); }

void WorkerPool::wait() {
  if (crew_.loss && !crew_.has_reply_ready()) {
    throw DeviceLost((fleet_.is_spread() ? "no worker is left for " + crew_.device.name + ": "
                                         : "the device has stopped answering: ") +
                     *crew_.loss);
  }
  wait_();
}

std::optional<Reply> WorkerPool::next_reply() {
  while (!can_return()) {
    if (fleet_.is_cancelled()) {
      drop_requests();
      return std::nullopt;
    }
    wait();
  }
  fleet_.resume_bystanders();
  return crew_.hand_over();
}

bool WorkerPool::gains_worker() {
  for (std::size_t fewest = size(); !can_return() && !fleet_.is_cancelled(); wait()) {
    if (size() > fewest && !fleet_.must_keep_still()) return true;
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

void WorkerPool::drop_requests() { fleet_.drop_requests(crew_); }

void WorkerPool::calibrate_with(const Config& default_config,
                                std::function<double(const Trial&)> score) {
  if (!fleet_.is_spread()) return;
  crew_.calibration.use({.configs = {default_config}, .default_config = default_config},
                        std::move(score));
}

std::vector<Config> WorkerPool::take_doubted() { return std::exchange(crew_.doubted, {}); }

std::vector<WorkerReport> WorkerPool::reports() const {
  std::vector<WorkerReport> all;
  for (const auto& [number, unit] : crew_.units) all.push_back(unit.report);
  return all;
}

std::size_t WorkerPool::trials_of_other_kinds() const {
  std::size_t trials = 0;
  for (const Crew& other : fleet_.crews()) {
    if (&other != &crew_) trials += other.trials_handed_over;
  }
  return trials;
}

}  // namespace ocltune
