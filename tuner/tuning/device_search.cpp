#include "ocltune/tuner/tuning/device_search.hpp"

#include <algorithm>

#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/search_hints.hpp"

namespace ocltune {
namespace {

bool may_run(const DeviceSearch& device, const Config& config) {
  return config == device.search.default_config() || is_in_space(device.space, config);
}

/// The first device's trial, or the first failure. Nothing while a device has yet to measure it.
std::optional<Trial> joint_trial(const std::deque<DeviceSearch>& devices, const Config& config) {
  bool is_complete = true;
  double cost_ms = 0;
  for (const DeviceSearch& device : devices) {
    const Trial* trial = device.history.find(config);
    if (trial == nullptr && !may_run(device, config)) return Trial{config, Status::launch_error};
    if (trial != nullptr && trial->status != Status::ok) return *trial;
    is_complete = is_complete && trial != nullptr;
    if (trial != nullptr) cost_ms = std::max(cost_ms, trial->cost_ms);
  }
  if (!is_complete) return std::nullopt;
  Trial trial = *devices.front().history.find(config);
  trial.cost_ms = cost_ms;
  return trial;
}

/// Has each device measure a configuration that its history lacks, and records the trials.
class JointRunner : public Runner {
 public:
  JointRunner(const Problem& problem, std::deque<DeviceSearch>& devices, const Stopwatch& clock)
      : devices_(devices), clock_(clock), in_flight_(devices.size()) {
    for (DeviceSearch& device : devices) {
      runners_.emplace_back(problem, device.pool, device.history, device.search.default_config(),
                            /*cut_short=*/false, clock);
    }
  }

  std::size_t slots() const override {
    return std::ranges::min_element(runners_, {}, &PoolRunner::slots)->slots();
  }

  void submit(const Config& config) override {
    submitted_.push_back(config);
    if (joint_trial(devices_, config)) return;
    for (std::size_t index = 0; index < devices_.size(); ++index) {
      if (devices_[index].history.find(config) != nullptr) continue;
      in_flight_[index].insert(config);
      runners_[index].submit(config);
    }
  }

  std::optional<Trial> next_finished() override {
    const Config config = std::move(submitted_.front());
    submitted_.pop_front();
    for (std::size_t index = 0; index < devices_.size(); ++index) {
      while (in_flight_[index].contains(config)) {
        const std::optional<Trial> trial = runners_[index].next_finished();
        if (!trial) return std::nullopt;
        in_flight_[index].erase(trial->config);
        devices_[index].history.record(*trial);
        devices_[index].search.report(Progress::Phase::searching, &*trial);
      }
    }
    return joint_trial(devices_, config);
  }

  double elapsed_ms() const override { return clock_.elapsed_ms(); }

 private:
  std::deque<DeviceSearch>& devices_;
  const Stopwatch& clock_;
  std::deque<PoolRunner> runners_;
  std::vector<std::set<Config>> in_flight_;
  std::deque<Config> submitted_;
};

}  // namespace

std::optional<Scores> joint_scores(const std::deque<DeviceSearch>& devices, const Config& config) {
  Scores joint;
  for (const DeviceSearch& device : devices) {
    const Trial* trial = device.history.find(config);
    const std::optional<Scores> own =
        trial != nullptr ? device.history.objective().all_scores(*trial) : std::nullopt;
    if (!own) return std::nullopt;
    std::ranges::copy(own->values, std::back_inserter(joint.values));
    std::ranges::copy(own->excesses, std::back_inserter(joint.excesses));
    joint.meets_requirements = joint.meets_requirements && own->meets_requirements;
  }
  return joint;
}

TuneEnd search_jointly(const Problem& problem, const TuneSettings& settings, Store& store,
                       std::deque<DeviceSearch>& devices, const Stopwatch& clock) {
  const DeviceSearch& first = devices.front();
  LoopSettings loop{.budget = first.search.budget(), .batch = settings.batch};
  if (loop.budget.seconds) *loop.budget.seconds *= front_search_share;
  for (const Trial& trial : first.history.trials()) {
    if (const auto joint = joint_trial(devices, trial.config)) loop.known.push_back(*joint);
  }
  // Each device's default, and what has won there, must be known on the others.
  for (const DeviceSearch& device : devices) {
    const Trial* best = device.history.best();
    for (const Config* config :
         {&device.search.default_config(), best != nullptr ? &best->config : nullptr}) {
      if (config != nullptr && !joint_trial(devices, *config) &&
          std::ranges::count(loop.first, *config) == 0) {
        loop.first.push_back(*config);
      }
    }
  }
  loop.score = [&](const Trial& trial) { return first.history.objective().score(trial); };
  loop.scores = [&](const Trial& trial) { return joint_scores(devices, trial.config); };
  bool has_enough = false;
  loop.on_trial = [&](const Trial&) {
    has_enough = has_enough || (settings.is_enough && settings.is_enough(first.history.trials()));
    return !has_enough;
  };
  SearchSettings hints = first.search.hints();
  hints.priors = stored_priors(problem, first.space, first.history.study(), store);
  hints.seed = settings.seed;
  hints.weigh_cost = loop.budget.seconds.has_value();
  hints.has_scores = true;
  const auto strategy = settings.make_strategy
                            ? settings.make_strategy(first.space, hints)
                            : make_strategy(settings.strategy, first.space, hints);
  JointRunner runner(problem, devices, clock);
  const StopReason reason = run_search(first.space, *strategy, runner, loop);
  if (reason == StopReason::interrupted) throw Cancelled();
  if (has_enough) return TuneEnd::enough;
  return reason == StopReason::space_exhausted ? TuneEnd::space_exhausted : TuneEnd::budget_spent;
}

}  // namespace ocltune
