#include "ocltune/measure/pool/scheduler.hpp"

#include <algorithm>

#include "ocltune/measure/pool/turns.hpp"

namespace ocltune {
namespace {

/// A relay sends four heartbeats a second.
constexpr double longest_silence_ms = 15'000;

bool works_for(const Slot& slot, const DeviceGroup& group) {
  return slot.group == &group && !group.calibration.is_outlier(slot.replica);
}

constexpr int last_rank = 3;

/// The worker that has built the job already comes first, then one that has built nothing for later
/// jobs. A running worker is preferred to starting one.
int rank_for_next_job(const Slot& slot) {
  if (!slot.worker) return last_rank;
  const std::deque<Job>& queue = slot.group->queue;
  if (!queue.empty() && slot.batches.expects(queue.front().request)) return 0;
  return slot.batches.is_open() ? 2 : 1;
}

}  // namespace

Scheduler::~Scheduler() {
  if (foreground_ != nullptr) std::erase(foreground_->background_, this);
  // Large processes die in parallel this way.
  for (Slot& slot : slots_) {
    if (!slot.worker) continue;
    slot.worker->dismiss();
    exiting_.push_back(std::move(slot.worker));
  }
  std::vector<pollfd> nothing;
  for (const auto& worker : exiting_) {
    while (is_launched() && !worker->has_exited()) system_.poll(nothing, 1);
  }
}

DeviceGroup& Scheduler::first_group() {
  while (groups_.empty()) {
    if (is_cancelled()) throw Cancelled();
    step();
  }
  return groups_.front();
}

void Scheduler::step(int wait_ms) {
  if (!would_disturb_timing()) relaunch();
  answer_calls();
  dispatch();
  assign_turns(slots_, [this](const Slot& slot) { return must_yield(slot); });
  update_pauses();
  start_stages(slots_);
  for (Scheduler* other : background_) {
    if (!would_disturb_timing() && !is_timing_own_cpu()) other->step(0);
  }
  poll_workers(wait_ms);
  check_groups();
}

void Scheduler::update_pauses() {
  pause_neighbours(slots_);
  for (Scheduler* other : background_) {
    for (Slot& slot : other->slots_) {
      if (slot.worker) slot.worker->pause(is_timing_own_cpu());
    }
  }
}

void Scheduler::run_behind(Scheduler& foreground) {
  foreground_ = &foreground;
  foreground.background_.push_back(this);
}

bool Scheduler::is_timing_own_cpu() const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) {
    return slot.has_turn && slot.location.is_cpu && slot.location.host == own_host_;
  });
}

void Scheduler::drop_requests(DeviceGroup& group) {
  group.queue.clear();
  group.answers.clear();
  group.awaits_first = false;
  for (Slot& slot : slots_) {
    if (slot.group != &group) continue;
    if (slot.worker && slot.worker->has_request()) stop_worker(slot);
    slot.job.reset();
  }
}

void Scheduler::close(DeviceGroup& group) {
  group.is_closed = true;
  group.answers.clear();
  for (Slot& slot : slots_) {
    if (slot.group != &group) continue;
    clear_slot(slot);
    slot.retired = true;
  }
}

/// Where other hardware would be idle meanwhile, the coordinator's few ms are the lesser harm.
bool Scheduler::is_disturbed_by_coordinator(const Slot& slot) const {
  return !is_spread() || (slot.location.is_cpu && !has_remote_workers_);
}

bool Scheduler::would_disturb_timing() const {
  return std::ranges::any_of(
      slots_, [&](const Slot& slot) { return slot.has_turn && is_disturbed_by_coordinator(slot); });
}

bool Scheduler::must_yield(const Slot& slot) const {
  const auto sets_pace = [&](const Slot& other) {
    return other.group == slot.group && other.job &&
           (other.job->request.goes_first || other.job->is_calibration);
  };
  // Until the default has set the pace, a hanging candidate would hold the device for long.
  if (slot.group->awaits_first && !sets_pace(slot) && std::ranges::any_of(slots_, sets_pace)) {
    return true;
  }
  return is_disturbed_by_coordinator(slot) &&
         std::ranges::any_of(groups_, &DeviceGroup::has_reply_ready);
}

std::size_t Scheduler::size(const DeviceGroup& group) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(slots_, [&](const Slot& slot) { return works_for(slot, group); }));
}

std::size_t Scheduler::concurrent_timings(const DeviceGroup& group) const {
  if (!uses_device_) return size(group);
  std::vector<const Slot*> apart;
  for (const Slot& slot : slots_) {
    const auto is_beside = [&](const Slot* other) {
      return share_hardware(slot.location, other->location);
    };
    if (works_for(slot, group) && std::ranges::none_of(apart, is_beside)) apart.push_back(&slot);
  }
  return apart.size();
}

bool Scheduler::is_calibrating(const DeviceGroup& group, std::optional<std::size_t> replica) const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) {
    return slot.group == &group && slot.job && slot.job->is_calibration &&
           slot.replica == replica.value_or(slot.replica);
  });
}

void Scheduler::find_job(Slot& slot) {
  DeviceGroup& group = *slot.group;
  const Calibration& calibration = group.calibration;
  if (calibration.is_due(slot.replica)) {
    if (!is_calibrating(group, slot.replica)) slot.job = {calibration.request(), true};
    return;
  }
  // Whether the default or the replica is at fault shows once the others have tried.
  const bool is_suspect = calibration.has_failed(slot.replica) && is_calibrating(group);
  if (group.queue.empty() || is_suspect || calibration.is_outlier(slot.replica)) return;
  // The first calibration to end will answer it.
  if (group.queue.front().request.goes_first && is_calibrating(group, slot.replica)) return;
  slot.job = std::move(group.queue.front());
  group.queue.pop_front();
}

void Scheduler::dispatch() {
  if (would_disturb_timing()) return;
  for (int rank = 0; rank <= last_rank; ++rank) {
    for (Slot& slot : slots_) {
      if (slot.group != nullptr && !slot.job && rank_for_next_job(slot) <= rank) find_job(slot);
    }
  }
  for (Slot& slot : slots_) {
    if (slot.job && !slot.worker) start_worker(slot);
    if (!slot.job || !slot.is(State::idle)) continue;
    slot.job->request.best_score = slot.shape_state().best_score;
    // A hang in a batch would have to be repeated alone.
    if (!slot.group->deadlines.may_repeat_hangs()) slot.job->request.batch.clear();
    slot.batches.begin(slot.job->request);
    slot.worker->begin(slot.job->request);
  }
}

void Scheduler::answer_calls() {
  for (Slot& slot : slots_) {
    // A worker that has the turn is timing nothing while it waits for its own call.
    if (slot.is(State::calling) && (slot.has_turn || !would_disturb_timing())) {
      slot.worker->answer_call(functions_);
    }
  }
}

void Scheduler::poll_workers(int wait_ms) {
  std::vector<pollfd> watched;
  std::vector<std::size_t> owners;
  for (const Slot& slot : slots_) {
    if (slot.worker) slot.worker->watch(watched);
    owners.resize(watched.size(), slot.number);
  }
  const Stopwatch stopwatch(system_);
  system_.poll(watched, wait_ms);
  // A longer gap means that this process was suspended, which is no candidate's fault.
  const double waited_ms = std::min<double>(stopwatch.elapsed_ms(), 4 * poll_interval_ms);
  std::vector<bool> has_news(slots_.size());
  for (std::size_t index = 0; index < watched.size(); ++index) {
    if (watched[index].revents != 0) has_news[owners[index]] = true;
  }
  // By index, as a handshake can add slots.
  for (std::size_t number = 0; number < has_news.size(); ++number) {
    Slot& slot = slots_[number];
    if (!slot.worker) continue;
    slot.worker->charge(waited_ms, slot.group != nullptr ? slot.group->time_spent : time_spent_);
    if (has_news[number]) listen(slot);
    if (slot.worker) check_deadline(slot);
  }
  std::erase_if(exiting_, [](const auto& worker) { return worker->has_exited(); });
}

void Scheduler::listen(Slot& slot) {
  const bool alive = slot.worker->exchange();
  while (slot.worker) {
    const bool was_building = slot.worker->notice().stage == Stage::build;
    const double build_ms = was_building ? slot.worker->stage_ms() : 0;
    std::optional<Message> message;
    try {
      message = slot.worker->take();
    } catch (const std::exception&) {
      if (!is_launched()) throw;
      return lose(slot,
                  "its messages are garbled; run the same ocltune there, through a launcher that "
                  "adds no terminal and no labels");
    }
    if (!message) break;
    receive(slot, *message, build_ms);
  }
  if (alive || !slot.worker) return;
  const std::string end_report = slot.worker->end_report();
  if (is_launched()) return lose(slot, end_report);
  worker_ended(slot, end_report);
}

void Scheduler::receive(Slot& slot, Message& message, double build_ms) {
  if (const auto* arrival = std::get_if<Arrival>(&message)) {
    on_arrival(slot, *arrival);
  } else if (const auto* hello = std::get_if<Hello>(&message)) {
    on_hello(slot, *hello);
  } else if (const auto* heartbeat = std::get_if<Heartbeat>(&message)) {
    worker_ended(slot, heartbeat->end_report);
  } else if (auto* results = std::get_if<ReferenceResults>(&message)) {
    slot.group->keep_reference(std::move(*results));
  } else if (auto* reply = std::get_if<Reply>(&message)) {
    conclude(slot, std::move(*reply));
  } else if (const auto* notice = std::get_if<StageNotice>(&message)) {
    slot.shape_state().deadlines.saw_build(build_ms);
    slot.has_turn = slot.has_turn && notice->exclusive;
  }
}

void Scheduler::check_deadline(Slot& slot) {
  const WorkerProcess& worker = *slot.worker;
  // A candidate is blamed for an overrun only while its node is known to be alive.
  if (is_launched() && worker.silent_ms() > 0) {
    const double limit_ms = slot.is(State::starting) ? Deadlines::start_ms : longest_silence_ms;
    if (!slot.is(State::queued) && worker.silent_ms() > limit_ms) lose(slot, "it fell silent");
  } else if (worker.is_on_the_clock() && worker.stage_ms() > deadline_ms(slot)) {
    worker_ended(slot, std::nullopt);
  }
}

}  // namespace ocltune
