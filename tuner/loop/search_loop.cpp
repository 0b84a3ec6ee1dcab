#include "ocltune/tuner/loop/search_loop.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

namespace ocltune {
namespace {

constexpr std::size_t most_automatic_trials = 300;
constexpr std::size_t trials_in_single_steps = 24;

std::size_t varied_parameters(const Space& space) {
  return static_cast<std::size_t>(std::ranges::count_if(
      space.parameters(), [](const Parameter& parameter) { return parameter.values.size() > 1; }));
}

class Loop {
 public:
  Loop(const Space& space, Strategy& strategy, Runner& runner, const LoopSettings& settings)
      : space_(space),
        strategy_(strategy),
        runner_(runner),
        settings_(settings),
        first_(settings.first.begin(), settings.first.end()),
        counted_(settings.known.size() + settings.first.size()) {
    for (const Trial& trial : settings.known) tell(trial);
    for (const Config& config : first_) {
      if (const auto point = space.point(config)) strategy.claim(*point);
    }
  }

  StopReason run() {
    for (fill_slots(); in_flight_ > 0; fill_slots()) {
      if (runner_.gains_slot()) continue;
      const std::optional<Trial> trial = runner_.next_finished();
      if (!trial) {
        stop_ = StopReason::interrupted;
        break;
      }
      --in_flight_;
      tell(*trial);
      if (settings_.on_trial && !settings_.on_trial(*trial)) stop_ = StopReason::caller_stopped;
      for (Config& config : runner_.take_doubted()) first_.push_back(std::move(config));
    }
    for (const Point& point : asked_) strategy_.withdraw(point);
    return stop_.value_or(budget_left() == 0 ? StopReason::budget_spent
                                             : StopReason::space_exhausted);
  }

 private:
  void tell(const Trial& trial) {
    const std::optional<Observation> seen = observe(space_, trial, settings_.score);
    if (!seen) return;
    ++told_;
    ++trials_since_gain_;
    if (seen->status == Status::ok && (!best_ || seen->value < *best_ - 0.01 * std::abs(*best_))) {
      best_ = seen->value;
      trials_since_gain_ = 0;
    }
    if (!settings_.scores || seen->status != Status::ok) return strategy_.tell(*seen);
    if (const auto scores = settings_.scores(trial)) return strategy_.tell_scores(*seen, *scores);
    strategy_.tell({seen->point, Status::too_slow, 0, seen->cost_ms});
  }

  std::size_t budget_left() const {
    const Budget& budget = settings_.budget;
    if (budget.seconds && runner_.elapsed_ms() >= *budget.seconds * 1000) return 0;
    if (budget.patience && trials_since_gain_ + in_flight_ >= *budget.patience &&
        counted_ >= fewest_automatic_trials) {
      return 0;
    }
    if (!budget.trials) return std::numeric_limits<std::size_t>::max();
    return *budget.trials - std::min(*budget.trials, counted_);
  }

  /// Early on, each result changes the next pick. Later, larger batches share their compiles.
  std::size_t batch_size() const {
    const std::size_t slots = runner_.slots();
    const std::size_t grown = told_ < trials_in_single_steps ? 1 : std::min(told_ / 4, 4 * slots);
    const std::size_t batch = settings_.batch > 0 ? settings_.batch : grown;
    const std::size_t in_fixed_order = std::min<std::size_t>(24 * slots, 256);
    // Among many trials in flight, a few more results are no reason to refit.
    return std::max(
        {batch, strategy_.learns() ? 0 : in_fixed_order, slots / 8, slots - in_flight_});
  }

  std::optional<Config> next_config() {
    if (!first_.empty()) {
      Config config = std::move(first_.front());
      first_.pop_front();
      return config;
    }
    const std::size_t left = budget_left();
    if (left == 0) return std::nullopt;
    if (asked_.empty()) {
      asked_ = strategy_.ask(std::min(batch_size(), left));
      if (asked_.empty()) return std::nullopt;
      for (const Point& point : asked_) asked_configs_.push_back(space_.config(point));
    }
    const auto index = static_cast<std::ptrdiff_t>(runner_.choose(asked_configs_));
    Config config = std::move(*(asked_configs_.begin() + index));
    asked_configs_.erase(asked_configs_.begin() + index);
    asked_.erase(asked_.begin() + index);
    ++counted_;
    return config;
  }

  void fill_slots() {
    while (!stop_ && in_flight_ < runner_.slots()) {
      const std::optional<Config> config = next_config();
      if (!config) return;
      runner_.submit(*config);
      ++in_flight_;
    }
  }

  const Space& space_;
  Strategy& strategy_;
  Runner& runner_;
  const LoopSettings& settings_;
  std::deque<Config> first_;
  std::vector<Point> asked_;
  std::vector<Config> asked_configs_;
  std::size_t counted_;
  std::size_t in_flight_ = 0;
  std::size_t told_ = 0;
  /// The value at the latest gain.
  std::optional<double> best_;
  std::size_t trials_since_gain_ = 0;
  std::optional<StopReason> stop_;
};

}  // namespace

Budget automatic_budget(const Space& space) {
  return {.trials = most_automatic_trials,
          .patience = std::max<std::size_t>(6 * varied_parameters(space), 25)};
}

Budget usual_fixed_budget(const Space& space) {
  return {.trials = std::clamp(12 * varied_parameters(space), fewest_automatic_trials,
                               most_automatic_trials)};
}

double time_or_bound_ms(const Trial& trial) {
  return trial.time_ms.value_or(trial.bound_ms.value_or(0));
}

std::optional<Observation> observe(const Space& space, const Trial& trial, const Score& score) {
  std::optional<Point> point = space.point(trial.config);
  if (!point || !space.contains(*point)) return std::nullopt;
  const double value = trial.time_ms || trial.bound_ms ? score(trial) : 0;
  // A trial without a score has not failed, but is known only to be no gain.
  if (!std::isfinite(value))
    return Observation{std::move(*point), Status::too_slow, 0, trial.cost_ms};
  return Observation{std::move(*point), trial.status, value, trial.cost_ms};
}

StopReason run_search(const Space& space, Strategy& strategy, Runner& runner,
                      const LoopSettings& settings) {
  return Loop(space, strategy, runner, settings).run();
}

}  // namespace ocltune
