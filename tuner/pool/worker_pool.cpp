#include "ocltune/tuner/pool/worker_pool.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <utility>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/pool/worker_process.hpp"
#include "ocltune/tuner/stopwatch.hpp"
#include "ocltune/tuner/version.hpp"
#include "ocltune/tuner/worker/worker.hpp"

namespace ocltune {

struct WorkerPool::Job {
  Request request;
  bool crashed_before = false;
};

/// A job stays with its slot while the worker is replaced.
struct WorkerPool::Slot {
  std::unique_ptr<WorkerProcess> worker;
  std::optional<Job> job;
  bool retired = false;

  bool is(WorkerProcess::State state) const { return worker && worker->state() == state; }
};

namespace {

using State = WorkerProcess::State;

constexpr int poll_interval_ms = 50;

std::size_t worker_count(const Problem& problem, const PoolSettings& settings) {
  if (settings.workers > 0) return settings.workers;
  // Commands that time themselves would disturb one another.
  if (!problem.needs_device) return 1;
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<std::size_t>(std::clamp(CPU_COUNT(&cores), 1, 4));
}

}  // namespace

WorkerPool::WorkerPool(const Problem& problem, PoolSettings settings)
    : settings_(std::move(settings)),
      setup_frame_(encode_message(Setup{problem, settings_.device, settings_.device_properties})),
      deadlines_(settings_.timeouts, problem),
      slots_(worker_count(problem, settings_)) {
  if (!can_serve_as_worker()) {
    throw Error("call ocltune::serve_if_worker(argc, argv) first in main");
  }
  if (!problem.why_not_runnable.empty()) throw Error(problem.why_not_runnable);
  if (problem.workload.empty()) {
    throw Error(problem.origin +
                ": there is nothing to run; add 'source', 'buffers' and 'launches', or 'command'");
  }
  for (Slot& slot : slots_) start_worker(slot);
  while (!device_) {
    if (is_cancelled()) throw Cancelled();
    poll_workers();
  }
}

WorkerPool::~WorkerPool() {
  // Large processes die in parallel this way.
  for (const Slot& slot : slots_) {
    if (slot.worker) slot.worker->kill();
  }
}

std::size_t WorkerPool::size() const {
  return static_cast<std::size_t>(std::ranges::count(slots_, false, &Slot::retired));
}

void WorkerPool::submit(Request request) {
  const auto place = request.goes_first ? queue_.begin() : queue_.end();
  queue_.insert(place, Job{std::move(request)});
}

std::optional<Reply> WorkerPool::next_reply() {
  while (!has_reply_ready() || holder_ != nullptr) {
    if (is_cancelled()) {
      drop_requests();
      return std::nullopt;
    }
    if (holder_ == nullptr) dispatch();
    grant();
    poll_workers();
  }
  pause_all_but_holder();
  Reply reply = std::move(replies_.front());
  replies_.pop_front();
  return reply;
}

Reply WorkerPool::ask(Request request) {
  submit(std::move(request));
  std::optional<Reply> reply = next_reply();
  if (!reply) throw Cancelled();
  return std::move(*reply);
}

void WorkerPool::drop_requests() {
  queue_.clear();
  replies_.clear();
  for (Slot& slot : slots_) {
    if (slot.worker && slot.worker->has_request()) stop_worker(slot);
    slot.job.reset();
  }
}

bool WorkerPool::first_has_begun() const {
  return std::ranges::any_of(
      slots_, [](const Slot& slot) { return slot.job && slot.job->request.goes_first; });
}

bool WorkerPool::has_reply_ready() const {
  return !replies_.empty() && !first_has_begun() &&
         (queue_.empty() || !queue_.front().request.goes_first);
}

void WorkerPool::start_worker(Slot& slot) {
  slot.worker = std::make_unique<WorkerProcess>(settings_.wrapper, setup_frame_);
}

void WorkerPool::stop_worker(Slot& slot) {
  slot.worker.reset();
  release(slot);
}

void WorkerPool::dispatch() {
  // A running worker is preferred to starting one.
  for (const bool must_be_running : {true, false}) {
    for (Slot& slot : slots_) {
      if (queue_.empty() || slot.job || slot.retired || (must_be_running && !slot.worker)) continue;
      slot.job = std::move(queue_.front());
      queue_.erase(queue_.begin());
    }
  }
  for (Slot& slot : slots_) {
    if (slot.job && !slot.worker) start_worker(slot);
    if (slot.job && slot.is(State::idle)) slot.worker->begin(slot.job->request);
  }
}

void WorkerPool::grant() {
  for (Slot& slot : slots_) {
    if (!slot.is(State::waiting)) continue;
    if (slot.worker->notice().exclusive && holder_ != &slot) {
      // Until the default has set the pace, a hanging candidate would hold the device for long.
      const bool must_yield = first_has_begun() ? !slot.job->request.goes_first : has_reply_ready();
      if (holder_ != nullptr || must_yield) continue;
      holder_ = &slot;
    }
    pause_all_but_holder();
    slot.worker->go({best_score_});
  }
  pause_all_but_holder();
}

void WorkerPool::pause_all_but_holder() {
  if (!device_->is_cpu()) return;
  for (Slot& slot : slots_) {
    if (!slot.worker) continue;
    // A CPU's first run starts before it can be announced, so one that waits is paused too.
    const bool awaits_turn = slot.is(State::waiting) && slot.worker->notice().exclusive;
    slot.worker->pause(holder_ != nullptr ? holder_ != &slot : awaits_turn);
  }
}

void WorkerPool::release(const Slot& slot) {
  if (holder_ == &slot) holder_ = nullptr;
}

void WorkerPool::poll_workers() {
  std::vector<pollfd> watched;
  for (const Slot& slot : slots_) {
    if (slot.worker) slot.worker->watch(watched);
  }
  const Stopwatch stopwatch;
  poll(watched.data(), watched.size(), poll_interval_ms);
  // A longer gap means that this process was suspended, which is no candidate's fault.
  const double waited_ms = std::min<double>(stopwatch.elapsed_ms(), 4 * poll_interval_ms);
  for (Slot& slot : slots_) {
    if (!slot.worker) continue;
    WorkerProcess& worker = *slot.worker;
    if (worker.is_on_the_clock()) worker.charge(waited_ms, time_spent_);
    const bool alive = worker.exchange();
    if (receive(slot)) continue;
    if (!alive || (worker.is_on_the_clock() && worker.stage_ms() > deadline_ms(slot))) {
      worker_ended(slot, alive);
    }
  }
}

double WorkerPool::deadline_ms(const Slot& slot) const {
  if (slot.is(State::starting)) return Deadlines::start_ms;
  const Request& request = slot.job->request;
  const bool patient =
      request.task != Request::Task::measure || request.configs.front() == request.default_config;
  return deadlines_.stage_ms(slot.worker->notice(), patient);
}

bool WorkerPool::receive(Slot& slot) {
  const double build_ms = slot.worker->notice().stage == Stage::build ? slot.worker->stage_ms() : 0;
  std::optional<Message> message = slot.worker->take();
  if (!message) return false;
  if (const auto* hello = std::get_if<Hello>(&*message)) {
    greet(slot, *hello);
  } else if (auto* reply = std::get_if<Reply>(&*message)) {
    conclude(slot, std::move(*reply));
  } else {
    deadlines_.saw_build(build_ms);
    if (!slot.worker->notice().exclusive) release(slot);
  }
  return true;
}

void WorkerPool::greet(Slot& slot, const Hello& hello) {
  if (hello.version != version()) return retire(slot, "a worker runs ocltune " + hello.version);
  if (!hello.error.empty()) return retire(slot, hello.error);
  if (!device_) device_ = hello.device;
  // With a device gone, the same selector can pick another.
  if (hello.device.identity() != device_->identity()) {
    retire(slot, device_->name + " is no longer there");
  }
}

void WorkerPool::worker_ended(Slot& slot, bool timed_out) {
  if (slot.is(State::idle)) return stop_worker(slot);
  if (slot.is(State::starting)) {
    return retire(
        slot, "a worker did not start: " + (timed_out ? "no answer" : slot.worker->last_words()));
  }
  const StageNotice notice = slot.worker->notice();
  Trial trial{.config = slot.job->request.configs.at(notice.subject),
              .status = timed_out ? Status::timeout : Status::crash,
              .failed_sizes = notice.check_sizes};
  const bool building = notice.stage == Stage::build;
  trial.detail = timed_out ? fmt::format("{} took more than {:.3g} s (see {})",
                                         building ? "building" : "a run", deadline_ms(slot) / 1000,
                                         building ? "--build-timeout" : "--timeout")
                           : slot.worker->last_words();
  if (timed_out && notice.stage == Stage::run && !notice.check_sizes) {
    trial.bound_ms = deadline_ms(slot);
  }
  conclude(slot, {.trial = trial, .in_reference = notice.in_reference, .spoiled = true});
}

void WorkerPool::conclude(Slot& slot, Reply reply) {
  Trial& trial = reply.trial;
  trial.cost_ms = slot.worker->request_ms();
  release(slot);
  if (reply.spoiled) stop_worker(slot);
  // An earlier candidate, or the system, may be the true cause; the job stays for a fresh worker.
  if (trial.status == Status::crash && !std::exchange(slot.job->crashed_before, true)) return;
  // A reference that has worked and now fails points to the device. On a GPU, one that cannot
  // launch may only lack the memory that the other workers' buffers take.
  const bool cannot_launch = trial.status == Status::launch_error && !reply.mismatch;
  const bool device_failed =
      cannot_launch || trial.status == Status::crash || trial.status == Status::timeout;
  const bool may_be_crowded = cannot_launch && !device_->is_cpu() && size() > 1;
  if (reply.in_reference &&
      (may_be_crowded || (device_failed && reference_has_worked_ && !trial.failed_sizes))) {
    return retire(slot, trial.detail);
  }
  reference_has_worked_ = reference_has_worked_ || trial.status == Status::ok;
  if (trial.failed_sizes) trial.detail = "at " + to_text(*trial.failed_sizes) + ": " + trial.detail;
  replies_.insert(slot.job->request.goes_first ? replies_.begin() : replies_.end(),
                  std::move(reply));
  slot.job.reset();
}

void WorkerPool::retire(Slot& slot, const std::string& reason) {
  stop_worker(slot);
  if (size() == 1 && device_) throw DeviceLost("the device has stopped answering: " + reason);
  if (size() == 1) throw Error(reason);
  slot.retired = true;
  if (slot.job) {
    queue_.insert(slot.job->request.goes_first ? queue_.begin() : queue_.end(), *slot.job);
  }
  slot.job.reset();
}

}  // namespace ocltune
