#include "ocltune/tuner/pool/fleet.hpp"

#include <algorithm>
#include <thread>

#include "ocltune/tuner/pool/turns.hpp"

namespace ocltune {
namespace {

constexpr int poll_interval_ms = 50;
/// A relay speaks four times a second.
constexpr double longest_silence_ms = 15'000;

bool works_for(const Slot& slot, const Crew& crew) {
  return slot.crew == &crew && !crew.calibration.is_out_of_line(slot.unit);
}

}  // namespace

Fleet::~Fleet() {
  // Large processes die in parallel this way.
  for (Slot& slot : slots_) {
    if (!slot.worker) continue;
    slot.worker->dismiss();
    leaving_.push_back(std::move(slot.worker));
  }
  for (const auto& worker : leaving_) {
    while (is_launched() && !worker->has_left()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

Crew& Fleet::first_crew() {
  while (crews_.empty()) {
    if (is_cancelled()) throw Cancelled();
    step();
  }
  return crews_.front();
}

void Fleet::step() {
  if (!must_keep_still()) relaunch();
  dispatch();
  grant_turns(slots_, [this](const Slot& slot) { return must_yield(slot); });
  poll_workers();
  review_staff();
}

void Fleet::resume_bystanders() { pause_bystanders(slots_); }

void Fleet::drop_requests(Crew& crew) {
  crew.queue.clear();
  crew.answers.clear();
  crew.awaits_first = false;
  for (Slot& slot : slots_) {
    if (slot.crew != &crew) continue;
    if (slot.worker && slot.worker->has_request()) stop_worker(slot);
    slot.job.reset();
  }
}

void Fleet::close(Crew& crew) {
  crew.is_closed = true;
  crew.answers.clear();
  for (Slot& slot : slots_) {
    if (slot.crew != &crew) continue;
    vacate(slot);
    slot.retired = true;
  }
}

/// Where other hardware would stand idle meanwhile, the coordinator's few ms are the lesser harm.
bool Fleet::is_disturbed_by_coordinator(const Slot& slot) const {
  return !is_spread() || (slot.location.is_cpu && !has_remote_workers_);
}

bool Fleet::must_keep_still() const {
  return std::ranges::any_of(
      slots_, [&](const Slot& slot) { return slot.has_turn && is_disturbed_by_coordinator(slot); });
}

bool Fleet::must_yield(const Slot& slot) const {
  const auto sets_pace = [&](const Slot& other) {
    return other.crew == slot.crew && other.job &&
           (other.job->request.goes_first || other.job->is_calibration);
  };
  // Until the default has set the pace, a hanging candidate would hold the device for long.
  if (slot.crew->awaits_first && !sets_pace(slot) && std::ranges::any_of(slots_, sets_pace)) {
    return true;
  }
  return is_disturbed_by_coordinator(slot) && std::ranges::any_of(crews_, &Crew::has_reply_ready);
}

std::size_t Fleet::size(const Crew& crew) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(slots_, [&](const Slot& slot) { return works_for(slot, crew); }));
}

std::size_t Fleet::lanes(const Crew& crew) const {
  if (!needs_device_) return size(crew);
  std::vector<const Slot*> apart;
  for (const Slot& slot : slots_) {
    const auto is_beside = [&](const Slot* other) {
      return share_hardware(slot.location, other->location);
    };
    if (works_for(slot, crew) && std::ranges::none_of(apart, is_beside)) apart.push_back(&slot);
  }
  return apart.size();
}

bool Fleet::is_calibrating(const Crew& crew, std::optional<std::size_t> unit) const {
  return std::ranges::any_of(slots_, [&](const Slot& slot) {
    return slot.crew == &crew && slot.job && slot.job->is_calibration &&
           slot.unit == unit.value_or(slot.unit);
  });
}

void Fleet::find_job(Slot& slot) {
  Crew& crew = *slot.crew;
  const Calibration& calibration = crew.calibration;
  if (calibration.is_due(slot.unit)) {
    if (!is_calibrating(crew, slot.unit)) slot.job = {calibration.request(), true};
    return;
  }
  // Whether the default or the unit is at fault shows once the others have tried.
  const bool is_suspect = calibration.has_failed(slot.unit) && is_calibrating(crew);
  if (crew.queue.empty() || is_suspect || calibration.is_out_of_line(slot.unit)) return;
  // The first calibration to end will answer it.
  if (crew.queue.front().request.goes_first && is_calibrating(crew, slot.unit)) return;
  slot.job = std::move(crew.queue.front());
  crew.queue.pop_front();
}

void Fleet::dispatch() {
  if (must_keep_still()) return;
  // A running worker is preferred to starting one.
  for (const bool must_be_running : {true, false}) {
    for (Slot& slot : slots_) {
      if (slot.crew != nullptr && !slot.job && (slot.worker || !must_be_running)) find_job(slot);
    }
  }
  for (Slot& slot : slots_) {
    if (slot.job && !slot.worker) start_worker(slot);
    if (!slot.job || !slot.is(State::idle)) continue;
    slot.job->request.best_score = slot.crew->best_score;
    slot.worker->begin(slot.job->request);
  }
}

void Fleet::poll_workers() {
  std::vector<pollfd> watched;
  std::vector<std::size_t> owners;
  for (const Slot& slot : slots_) {
    if (slot.worker) slot.worker->watch(watched);
    owners.resize(watched.size(), slot.number);
  }
  const Stopwatch stopwatch;
  poll(watched.data(), watched.size(), poll_interval_ms);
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
    slot.worker->charge(waited_ms, slot.crew != nullptr ? slot.crew->time_spent : time_spent_);
    if (has_news[number]) listen(slot);
    if (slot.worker) watch_clock(slot);
  }
  std::erase_if(leaving_, [](const auto& worker) { return worker->has_left(); });
}

void Fleet::listen(Slot& slot) {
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
  const std::string last_words = slot.worker->last_words();
  if (is_launched()) return lose(slot, last_words);
  worker_ended(slot, last_words);
}

void Fleet::receive(Slot& slot, Message& message, double build_ms) {
  if (const auto* arrival = std::get_if<Arrival>(&message)) {
    welcome(slot, *arrival);
  } else if (const auto* hello = std::get_if<Hello>(&message)) {
    greet(slot, *hello);
  } else if (const auto* pulse = std::get_if<Pulse>(&message)) {
    worker_ended(slot, pulse->last_words);
  } else if (auto* reply = std::get_if<Reply>(&message)) {
    conclude(slot, std::move(*reply));
  } else if (const auto* notice = std::get_if<StageNotice>(&message)) {
    slot.crew->deadlines.saw_build(build_ms);
    slot.has_turn = slot.has_turn && notice->exclusive;
  }
}

void Fleet::watch_clock(Slot& slot) {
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
