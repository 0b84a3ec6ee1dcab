#include "fake_system.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <limits>
#include <stdexcept>
#include <utility>

#include "ocltune/base/version.hpp"
#include "ocltune/measure/worker/timing_rules.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/tuner/library/problem_builder.hpp"

namespace ocltune::testing {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr double build_ms = 40;
constexpr double heartbeat_ms = 250;

int x_of(const Config& config) { return static_cast<int>(config.at("X").integer()); }

}  // namespace

/// A worker, or a launcher with its relay and worker, as a list of what it will do.
class FakeWorker : public Process {
 public:
  FakeWorker(FakeSystem& system, std::size_t number, bool is_relayed)
      : system_(system), number_(number), node_(system.node(number)), is_relayed_(is_relayed) {
    system.workers_[id_] = this;
    has_ended_ = node_.is_unreachable;
    errors() = "no route to node " + std::to_string(number);
    if (is_relayed) {
      actions_ = {{node_.queued_ms, Arrival{std::string(version()), node_.host, node_.host}}};
    }
  }
  ~FakeWorker() override { system_.workers_.erase(id_); }

  void send_shared(std::shared_ptr<const std::string> bytes) override {
    std::string frame = *bytes;
    const Message message = take_message(frame).value();
    if (const auto* request = std::get_if<Request>(&message)) plan(*request);
    if (const auto* pause = std::get_if<Pause>(&message)) is_paused_ = pause->paused;
    if (std::holds_alternative<Go>(message)) is_waiting_ = false;
    if (const auto* start = std::get_if<Start>(&message)) restart(start->device_turn);
    if (std::holds_alternative<Start>(message) || std::holds_alternative<Pause>(message)) {
      ++orders_done_;
      if (is_relayed_) say(Heartbeat{orders_done_});
    }
  }
  void close_input() override { has_ended_ = has_ended_ || orders_done_ > 0; }
  void watch(std::vector<pollfd>& watched) const override { watched.push_back({id_, POLLIN, 0}); }
  bool exchange() override {
    output() += std::exchange(unread_, {});
    return !has_ended_;
  }
  void signal(int number) override {
    if (number == SIGTERM) ++system_.cancelled_launches;
    if (number == SIGTERM || number == SIGKILL) has_ended_ = true;
    is_paused_ = number == SIGSTOP;
  }
  std::optional<int> wait(double) override {
    return has_ended_ ? std::optional(SIGSEGV) : std::nullopt;
  }

  bool has_news() const { return !unread_.empty() || has_ended_; }
  const std::string& host() const { return node_.host; }
  /// The stage on which it is spending time.
  std::optional<Stage> activity() const {
    return is_active() ? actions_.front().stage : std::nullopt;
  }
  double ms_to_next_event() const { return is_active() ? actions_.front().left_ms : never; }

  void advance(double time_ms) {
    if (is_relayed_ && orders_done_ > 0 && (since_heartbeat_ms_ += time_ms) >= heartbeat_ms) {
      since_heartbeat_ms_ = 0;
      say(Heartbeat{orders_done_});
    }
    if (!is_active() || (actions_.front().left_ms -= time_ms) > 0) return;
    const Action action = std::move(actions_.front());
    actions_.pop_front();
    if (action.message) say(*action.message);
    is_waiting_ = action.message && std::holds_alternative<StageNotice>(*action.message);
    if (action.fault == Fault::none || action.fault == Fault::wrong_result) return;
    actions_.clear();
    if (action.fault == Fault::crash && is_relayed_) return say(Heartbeat{orders_done_, "Aborted"});
    has_ended_ = action.fault == Fault::crash || action.fault == Fault::node_lost;
    is_silent_ = action.fault == Fault::node_silent;
  }

 private:
  /// It takes some time, and then sends a message or suffers a fault.
  struct Action {
    double left_ms = 0;
    std::optional<Message> message;
    std::optional<Stage> stage;
    Fault fault = Fault::none;
  };

  bool is_active() const { return !actions_.empty() && !is_paused_ && !is_waiting_ && !has_ended_; }

  void say(const Message& message) {
    if (!is_silent_ && !has_ended_) unread_ += encode_message(message);
  }

  void restart(std::optional<std::size_t> device_turn) {
    const std::size_t count = device_turn ? system_.devices.size() : 1;
    const std::size_t index = device_turn.value_or(0) % count;
    if (device_turn) node_ = system_.devices[index];
    DeviceInfo device{.name = node_.device_name, .type = node_.type};
    for (const std::string& name : device_property_names()) device.properties[name] = 1024;
    actions_ = {{5, Hello{std::string(version()), device, "", node_.card, index, count,
                          node_.drives_display}}};
    is_paused_ = is_waiting_ = false;
  }

  void plan(const Request& request) {
    Reply reply{.trial = {.config = request.configs.front(), .verified = true}};
    reply.rounds.resize(request.configs.size());
    bool has_failed = false;
    std::optional<std::size_t> subject;
    const auto run = [&](std::size_t index) {
      if (has_failed) return RaceRun{1, never};
      const int x = x_of(request.configs[index]);
      const auto earlier = static_cast<std::size_t>(std::ranges::count(system_.runs, x, &Run::x));
      system_.runs.push_back(
          {number_, x, request.task, earlier, !request.drops_losers, node_.device_name});
      const Effect effect = system_.effect(system_.runs.back());
      if (effect.fault == Fault::build_hangs) actions_.back().left_ms = never;
      // Short runs are announced only where blame depends on it, which keeps races quick.
      if (!subject || effect.fault != Fault::none || effect.time_ms > 100) {
        actions_.push_back(
            {0, StageNotice{.stage = Stage::run, .exclusive = true, .subject = index}});
        actions_.push_back({0, std::nullopt, Stage::run, effect.fault});
      }
      subject = index;
      actions_.back().left_ms += effect.time_ms;
      reply.rounds[index].push_back({effect.time_ms});
      reply.trial.time_ms = effect.time_ms;
      has_failed = effect.fault != Fault::none;
      if (has_failed) reply.trial = {request.configs[index], Status::wrong_result};
      return RaceRun{effect.time_ms, effect.time_ms};
    };
    if (request.task == Request::Task::race) {
      run_race(request, run);
    } else {
      actions_.push_back({0, StageNotice{}});
      actions_.push_back({build_ms, std::nullopt, Stage::build});
      run(0);
    }
    actions_.push_back({0, reply});
  }

  FakeSystem& system_;
  int id_ = static_cast<int>(system_.commands.size());
  std::size_t number_;
  Node node_;
  bool is_relayed_;
  std::deque<Action> actions_;
  std::string unread_;
  std::size_t orders_done_ = 0;
  double since_heartbeat_ms_ = 0;
  bool is_paused_ = false;
  bool is_waiting_ = false;
  bool is_silent_ = false;
  bool has_ended_ = false;
};

FakeSystem::FakeSystem() {
  // On a disk, these tests would spend nearly all their time waiting for the store's commits.
  if (access("/dev/shm", W_OK) == 0) setenv("TMPDIR", "/dev/shm", 1);
  folder_.emplace();
  ProblemBuilder builder("fake");
  builder.workload({.name = "fake"});
  builder.fingerprint("fake");
  builder.merge_json(R"json({"parameters": {"X": "range(12)"}, "default": {"X": 0}})json");
  problem = builder.build();
  settings = {.pool = {.workers = 2, .cancel = &cancel},
              .store = folder_->path("store.db"),
              .strategy = "exhaustive",
              .sanitize = false};
  settings.pool.on_notice = [this](const std::string& notice) { notices.push_back(notice); };
}

void FakeSystem::use_cluster(std::size_t workers) {
  settings.pool.workers = workers;
  settings.pool.launcher = {"launch", "%w"};
  node = [](std::size_t worker) { return Node{"node" + std::to_string(worker)}; };
}

std::size_t FakeSystem::count_runs(int x, Request::Task task) const {
  return static_cast<std::size_t>(
      std::ranges::count_if(runs, [&](const Run& run) { return run.x == x && run.task == task; }));
}

std::unique_ptr<Process> FakeSystem::start(std::vector<std::string> command) {
  const bool is_relayed = command.back() == relay_flag;
  const std::size_t number = is_relayed ? std::stoul(command.at(1)) : commands.size();
  commands.push_back(std::move(command));
  return std::make_unique<FakeWorker>(*this, number, is_relayed);
}

void FakeSystem::poll(std::vector<pollfd>& watched, int timeout_ms) {
  if (now_ms_ > 3'600'000) throw std::logic_error("the tuning is stuck");
  const auto has_news = [&](const pollfd& one) { return workers_.at(one.fd)->has_news(); };
  for (double left_ms = timeout_ms; left_ms > 0 && std::ranges::none_of(watched, has_news);) {
    double step_ms = left_ms;
    for (const auto& [id, worker] : workers_) {
      step_ms = std::min(step_ms, worker->ms_to_next_event());
    }
    for (const auto& [id, worker] : workers_) {
      for (const auto& [other_id, other] : workers_) {
        if (id == other_id || worker->activity() != Stage::run || worker->host() != other->host()) {
          continue;
        }
        if (other->activity() == Stage::run) runs_overlapped_ms += step_ms;
        if (other->activity() == Stage::build) builds_overlapped_ms += step_ms;
      }
    }
    for (const auto& [id, worker] : workers_) worker->advance(step_ms);
    now_ms_ += step_ms;
    left_ms -= step_ms;
  }
  for (pollfd& one : watched) one.revents = has_news(one) ? POLLIN : 0;
}

std::map<int, Status> failures_of(const TuneResult& result) {
  std::map<int, Status> failures;
  for (const Trial& trial : result.trials) {
    if (trial.status != Status::ok) failures[x_of(trial.config)] = trial.status;
  }
  return failures;
}

int best_x(const TuneResult& result) { return x_of(result.best.value().config); }

}  // namespace ocltune::testing
