#include "ocltune/tuner/pool/worker_pool.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <utility>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/process/child.hpp"
#include "ocltune/tuner/stopwatch.hpp"
#include "ocltune/tuner/version.hpp"
#include "ocltune/tuner/worker/worker.hpp"

namespace ocltune {

struct WorkerPool::Job {
  Request request;
  bool crashed_before = false;
  double spent_ms = 0;
};

struct WorkerPool::Slot {
  std::unique_ptr<Child> worker;
  std::optional<Job> job;
  bool greeted = false;
  bool job_sent = false;
  StageNotice notice;
  /// It has announced `notice`, and has had no Go.
  bool waiting = false;
  bool paused = false;
  /// The time in this stage, without pauses.
  double stage_ms = 0;
  bool retired = false;

  void charge(double spent_ms, WorkerTime& totals) {
    stage_ms += spent_ms;
    if (!job_sent) {
      totals.start_ms += spent_ms;
      return;
    }
    job->spent_ms += spent_ms;
    if (notice.stage == Stage::build) {
      totals.build_ms += spent_ms;
    } else if (notice.in_reference) {
      totals.reference_ms += spent_ms;
    } else {
      (notice.stage == Stage::run ? totals.run_ms : totals.check_ms) += spent_ms;
    }
  }

  void pause(bool wanted) {
    if (worker && paused != wanted) worker->signal(wanted ? SIGSTOP : SIGCONT);
    paused = wanted;
  }
};

namespace {

constexpr int poll_interval_ms = 50;

std::size_t worker_count(const Problem& problem, const PoolSettings& settings) {
  if (settings.workers > 0) return settings.workers;
  // Commands that time themselves would disturb one another.
  if (!problem.needs_device) return 1;
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  return static_cast<std::size_t>(std::clamp(CPU_COUNT(&cores), 1, 4));
}

std::vector<std::string> worker_command(const PoolSettings& settings) {
  std::vector<std::string> command = settings.wrapper;
  // The link itself still works after a rebuild has replaced the program's file.
  const std::string self = "/proc/self/exe";
  command.push_back(command.empty() ? self : std::filesystem::read_symlink(self).string());
  command.emplace_back(worker_flag);
  return command;
}

}  // namespace

WorkerPool::WorkerPool(const Problem& problem, PoolSettings settings)
    : settings_(std::move(settings)),
      setup_frame_(encode_message(Setup{problem, settings_.device, settings_.device_properties})),
      deadlines_(settings_.timeouts, problem),
      slots_(worker_count(problem, settings_)) {
  if (!can_serve_as_worker())
    throw Error("call ocltune::serve_if_worker(argc, argv) first in main");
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
    if (slot.worker) slot.worker->signal(SIGKILL);
  }
}

std::size_t WorkerPool::size() const {
  return static_cast<std::size_t>(std::ranges::count(slots_, false, &Slot::retired));
}

void WorkerPool::submit(Request request) { queue_.push_back({std::move(request)}); }

std::optional<Reply> WorkerPool::next_reply() {
  while (replies_.empty() || holder_ != nullptr || first_is_pending()) {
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
    if (slot.job_sent) stop_worker(slot);
    slot.job.reset();
  }
}

bool WorkerPool::first_is_pending() const {
  const auto goes_first = [](const Job& job) { return job.request.goes_first; };
  return std::ranges::any_of(queue_, goes_first) ||
         std::ranges::any_of(slots_,
                             [&](const Slot& slot) { return slot.job && goes_first(*slot.job); });
}

void WorkerPool::start_worker(Slot& slot) {
  slot.worker = std::make_unique<Child>(
      Child::Settings{.arguments = worker_command(settings_), .own_group = true});
  slot.worker->send(setup_frame_);
}

void WorkerPool::stop_worker(Slot& slot) {
  slot = {.job = std::move(slot.job), .retired = slot.retired};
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
    if (!slot.job || slot.job_sent) continue;
    if (!slot.worker) start_worker(slot);
    if (!slot.greeted) continue;
    slot.worker->errors().clear();
    slot.worker->send(encode_message(slot.job->request));
    slot.job_sent = true;
    slot.notice = {};
    slot.stage_ms = 0;
  }
}

void WorkerPool::grant() {
  const bool first_is_running =
      first_is_pending() && (queue_.empty() || !queue_.front().request.goes_first);
  for (Slot& slot : slots_) {
    if (!slot.waiting) continue;
    if (slot.notice.exclusive && holder_ != &slot) {
      // Until the default has set the pace, a hanging candidate would hold the device for long.
      const bool must_yield = first_is_running ? !slot.job->request.goes_first
                                               : !replies_.empty() && !first_is_pending();
      if (holder_ != nullptr || must_yield) continue;
      holder_ = &slot;
    }
    pause_all_but_holder();
    slot.waiting = false;
    slot.worker->send(encode_message(Go{best_score_}));
  }
  pause_all_but_holder();
}

void WorkerPool::pause_all_but_holder() {
  for (Slot& slot : slots_) {
    // A CPU's first run starts before it can be announced, so one that waits is paused too.
    const bool in_the_way =
        holder_ != nullptr ? holder_ != &slot : slot.waiting && slot.notice.exclusive;
    slot.pause(device_->is_cpu() && in_the_way);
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
    const bool is_working = !slot.paused && !slot.waiting && (slot.job_sent || !slot.greeted);
    if (is_working) slot.charge(waited_ms, time_spent_);
    const bool alive = slot.worker->exchange();
    while (slot.worker) {
      std::optional<Message> message = take_message(slot.worker->output());
      if (!message) break;
      receive(slot, std::move(*message));
    }
    if (slot.worker && (!alive || (is_working && slot.stage_ms > deadline_ms(slot))))
      worker_ended(slot, alive);
  }
}

double WorkerPool::deadline_ms(const Slot& slot) const {
  if (!slot.job_sent) return Deadlines::start_ms;
  const Request& request = slot.job->request;
  const bool patient =
      request.task != Request::Task::measure || request.configs.front() == request.default_config;
  return deadlines_.stage_ms(slot.notice, patient);
}

void WorkerPool::receive(Slot& slot, Message message) {
  const double stage_ms = std::exchange(slot.stage_ms, 0);
  if (const auto* hello = std::get_if<Hello>(&message)) return greet(slot, *hello);
  if (auto* reply = std::get_if<Reply>(&message)) return conclude(slot, std::move(*reply));
  if (slot.notice.stage == Stage::build && stage_ms > 10) deadlines_.saw_build(stage_ms);
  slot.notice = std::get<StageNotice>(message);
  slot.waiting = true;
  if (!slot.notice.exclusive) release(slot);
}

void WorkerPool::greet(Slot& slot, const Hello& hello) {
  if (hello.version != version()) return retire(slot, "a worker runs ocltune " + hello.version);
  if (!hello.error.empty()) return retire(slot, hello.error);
  if (!device_) device_ = hello.device;
  // With a device gone, the same selector can pick another.
  if (hello.device.identity() != device_->identity())
    return retire(slot, device_->name + " is no longer there");
  slot.greeted = true;
}

void WorkerPool::worker_ended(Slot& slot, bool timed_out) {
  const bool building = slot.notice.stage == Stage::build;
  const std::string cause =
      timed_out
          ? fmt::format("{} took more than {:.3g} s (see {})", building ? "building" : "a run",
                        deadline_ms(slot) / 1000, building ? "--build-timeout" : "--timeout")
          : describe_exit(slot.worker->wait(1000).value_or(SIGKILL)) + "\n" + slot.worker->errors();
  if (!slot.greeted) return retire(slot, "a worker did not start: " + cause);
  if (!slot.job_sent) return stop_worker(slot);
  Reply reply{.in_reference = slot.notice.in_reference, .spoiled = true};
  reply.trial = {.config = slot.job->request.configs.at(slot.notice.subject),
                 .status = timed_out ? Status::timeout : Status::crash,
                 .detail = cause,
                 .failed_sizes = slot.notice.check_sizes};
  if (timed_out && slot.notice.stage == Stage::run && !slot.notice.check_sizes)
    reply.trial.bound_ms = deadline_ms(slot);
  conclude(slot, std::move(reply));
}

void WorkerPool::conclude(Slot& slot, Reply reply) {
  Job& job = *slot.job;
  Trial& trial = reply.trial;
  slot.job_sent = false;
  release(slot);
  if (reply.spoiled || trial.status == Status::crash) stop_worker(slot);
  // An earlier candidate, or the system, may be the true cause; the job stays for a fresh worker.
  if (trial.status == Status::crash && !std::exchange(job.crashed_before, true)) return;
  // What has worked before and fails now points to the device, or to too many copies of the
  // buffers.
  const bool device_failed = trial.status == Status::crash || trial.status == Status::timeout ||
                             trial.status == Status::launch_error;
  if (reply.in_reference && reference_has_worked_ && !trial.failed_sizes && reply.error.empty() &&
      device_failed) {
    return retire(slot, trial.detail);
  }
  reference_has_worked_ = reference_has_worked_ || trial.status == Status::ok;
  trial.cost_ms = job.spent_ms;
  if (trial.failed_sizes) trial.detail = "at " + to_text(*trial.failed_sizes) + ": " + trial.detail;
  replies_.insert(job.request.goes_first ? replies_.begin() : replies_.end(), std::move(reply));
  slot.job.reset();
}

void WorkerPool::retire(Slot& slot, const std::string& reason) {
  stop_worker(slot);
  if (size() == 1 && device_) throw DeviceLost("the device has stopped answering: " + reason);
  if (size() == 1) throw Error(reason);
  slot.retired = true;
  if (slot.job) queue_.insert(queue_.begin(), *std::exchange(slot.job, std::nullopt));
}

}  // namespace ocltune
