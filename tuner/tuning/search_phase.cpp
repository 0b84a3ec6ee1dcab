#include "ocltune/tuner/tuning/search_phase.hpp"

#include <algorithm>

#include "ocltune/problem/goal.hpp"
#include "ocltune/tuner/tuning/launch_hints.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/search_hints.hpp"

namespace ocltune {
namespace {

/// Of a time budget, at least the rest is left for the finals.
constexpr double search_share = 0.88;
/// Neighbours in the listing share their first parameters, and so often their faults.
constexpr std::size_t defaults_tried_in_order = 6;

}  // namespace

SearchPhase::SearchPhase(const Problem& problem, const TuneSettings& settings, const Space& space,
                         Store& store, WorkerPool& pool, TrialHistory& history,
                         const Stopwatch& clock)
    : problem_(problem),
      settings_(settings),
      space_(space),
      store_(store),
      pool_(pool),
      history_(history),
      clock_(clock),
      default_(ocltune::default_config(problem.plan, space,
                                       constants_of(problem.plan.sizes, pool.device()))),
      budget_(settings.budget),
      launch_hints_(launch_hints(problem, space, history.study(), store)),
      early_failures_(space) {
  if (!budget_.trials && !budget_.seconds) {
    budget_ = {problem.budget_trials, problem.budget_seconds};
  }
  if (budget_.seconds) return;
  const double everything = space.count().valid + (is_in_space(space, default_) ? 0 : 1);
  if (!budget_.trials && settings.strategy != "exhaustive") {
    const bool seeks_one_best = !has_trade_offs(problem) && !settings.make_strategy;
    budget_ = seeks_one_best && everything > fewest_automatic_trials ? automatic_budget(space)
                                                                     : usual_fixed_budget(space);
    budget_.trials =
        static_cast<std::size_t>(std::min(static_cast<double>(*budget_.trials), everything));
  }
  if (budget_.patience) return;
  const auto most = static_cast<double>(budget_.trials.value_or(std::size_t{1} << 62));
  planned_ = static_cast<std::size_t>(std::min(most, everything));
}

void SearchPhase::report(Progress::Phase phase, const Trial* latest) const {
  if (!settings_.on_progress) return;
  settings_.on_progress({phase, pool_.device(), budget_, planned_, history_.trials(), latest,
                         history_.best(), clock_.elapsed_ms()});
}

void SearchPhase::run(const std::optional<Config>& stored_best) {
  stored_best_ = stored_best;
  if (problem_.plan.stated_default) {
    search();
  } else if (problem_.default_is_reference && history_.has_success()) {
    // The stored trials were checked against it, whatever has since been listed before it.
    default_ = std::ranges::find(history_.trials(), Status::ok, &Trial::status)->config;
    search();
  } else {
    find_default();
  }
  is_over_ = true;
  if (!problem_.plan.launches.empty())
    keep_preference(space_, launch_hints_, history_.study(), history_.trials(), store_);
}

bool SearchPhase::repeat_due_trials() {
  history_.withdraw_doubted();
  if (due_again().empty()) return false;
  search();
  return true;
}

/// Without a stated default, the first configuration that works takes its place.
void SearchPhase::find_default() {
  const auto in_order = make_strategy("exhaustive", space_, {});
  const auto at_random = make_strategy("random", space_, {});
  for (std::size_t tried = 0; end_ != TuneEnd::one_cause; ++tried) {
    const std::vector<Point> next =
        (tried < defaults_tried_in_order ? in_order : at_random)->ask(1);
    if (next.empty()) {
      end_ = TuneEnd::space_exhausted;
      return;
    }
    const Config config = space_.config(next.front());
    if (history_.has_failed(config) && std::ranges::count(due_again(), config) == 0) continue;
    const bool is_spent = (budget_.trials && history_.trials().size() >= *budget_.trials) ||
                          (budget_.seconds && clock_.elapsed_ms() >= 1000 * *budget_.seconds);
    if (is_spent && tried > 0 && history_.find(config) == nullptr && !history_.has_success())
      return;
    default_ = config;
    search();
    if (!history_.has_failed(config)) return;
  }
}

/// A candidate that hangs would be due at every rise of the deadline; it gets one more try.
std::vector<Config> SearchPhase::due_again() const {
  std::vector<Config> due = history_.due_again(settings_.cut_short);
  std::erase_if(due, [&](const Config& config) {
    return timed_out_again_.contains(config) && !history_.is_doubted(config);
  });
  return due;
}

LoopSettings SearchPhase::loop_settings() {
  LoopSettings loop{.budget = budget_, .batch = settings_.batch, .first = due_again()};
  if (is_over_) loop.budget.trials = 0;
  if (loop.budget.seconds) {
    *loop.budget.seconds *= problem_.further_objectives.empty() ? search_share : front_search_share;
  }
  const Trial* known_default = history_.find(default_);
  const bool default_is_due = std::erase(loop.first, default_) > 0;
  if (default_is_due || known_default == nullptr || known_default->status == Status::too_slow) {
    loop.first.insert(loop.first.begin(), default_);
  }
  const std::set<Config> again(loop.first.begin(), loop.first.end());
  std::ranges::copy_if(history_.trials(), std::back_inserter(loop.known),
                       [&](const Trial& trial) { return !again.contains(trial.config); });
  const auto add_first = [&](const Config& config) {
    const bool has_room =
        !loop.budget.trials || loop.known.size() + loop.first.size() < *loop.budget.trials;
    if (has_room && history_.find(config) == nullptr &&
        std::ranges::count(loop.first, config) == 0) {
      loop.first.push_back(config);
    }
  };
  if (stored_best_) add_first(*stored_best_);
  std::ranges::for_each(laid_over_default(problem_.plan.try_first, space_, default_), add_first);
  loop.score = [this](const Trial& trial) { return history_.objective().score(trial); };
  if (has_trade_offs(problem_)) {
    loop.scores = [this](const Trial& trial) { return history_.objective().all_scores(trial); };
  }
  return loop;
}

void SearchPhase::search() {
  SearchSettings hints = launch_hints_;
  hints.priors = stored_priors(problem_, space_, history_.study(), store_);
  hints.seed = settings_.seed;
  hints.has_scores = has_trade_offs(problem_);
  hints.trial_budget = budget_.trials;
  hints.weigh_cost = budget_.seconds.has_value();
  const auto strategy = settings_.make_strategy ? settings_.make_strategy(space_, hints)
                                                : make_strategy(settings_.strategy, space_, hints);
  PoolRunner runner(problem_, pool_, history_, default_, settings_.cut_short, clock_);
  LoopSettings loop = loop_settings();
  loop.on_trial = [&](const Trial& trial) {
    pass_on_news(*strategy);
    return take(trial);
  };
  const StopReason reason = run_search(space_, *strategy, runner, loop);
  if (settings_.pool.cancel != nullptr && *settings_.pool.cancel) throw Cancelled();
  if (reason == StopReason::space_exhausted && end_ == TuneEnd::budget_spent) {
    end_ = TuneEnd::space_exhausted;
  }
  // A trial that was still in flight has shown that not everything fails.
  if (end_ == TuneEnd::one_cause && history_.has_success()) {
    end_ = TuneEnd::budget_spent;
    search();
  }
}

/// Modelling the priors takes time, so it waits until they have grown by half.
void SearchPhase::pass_on_news(Strategy& strategy) {
  const std::size_t trials = pool_.trials_of_other_kinds();
  if (trials < trials_heard_of_ + std::max<std::size_t>(4, trials_heard_of_ / 2)) return;
  trials_heard_of_ = trials;
  strategy.advise(stored_priors(problem_, space_, history_.study(), store_));
}

/// Full finals take 16 runs of the best two and 7 of the default, which may be long. They begin
/// only after the next trials, each of which may take as long as the latest.
bool SearchPhase::is_time_for_finals(const Trial& latest) const {
  if (!budget_.seconds || history_.best() == nullptr) return false;
  const Trial* known_default = history_.find(default_);
  const double finals_ms = 16 * history_.run_ms(*history_.best()) +
                           7 * (known_default != nullptr ? history_.run_ms(*known_default) : 0);
  const double budget_ms = 1000 * *budget_.seconds;
  const double trials_in_turn =
      static_cast<double>(pool_.size()) / static_cast<double>(pool_.concurrent_timings());
  const double next_ms = latest.status == Status::ok ? history_.run_ms(latest) * trials_in_turn : 0;
  return clock_.elapsed_ms() + next_ms + std::min(finals_ms, 0.4 * budget_ms) >= budget_ms;
}

bool SearchPhase::take(const Trial& trial) {
  const bool is_repeat = history_.find(trial.config) != nullptr;
  if (trial.status == Status::timeout && (is_repeat || trial.config == default_)) {
    timed_out_again_.insert(trial.config);
  }
  history_.record(trial);
  report(Progress::Phase::searching, &trial);
  if (!history_.has_success()) {
    early_failures_.add(trial);
    if (early_failures_.common_cause()) end_ = TuneEnd::one_cause;
    return end_ != TuneEnd::one_cause && (problem_.plan.stated_default || trial.config != default_);
  }
  if (!problem_.plan.stated_default && trial.config == default_ && trial.status != Status::ok) {
    return false;
  }
  if (!is_over_ && settings_.is_enough && settings_.is_enough(history_.trials())) {
    end_ = TuneEnd::enough;
  }
  is_over_ = is_over_ || end_ == TuneEnd::enough || is_time_for_finals(trial);
  return !is_over_ || is_repeat;
}

}  // namespace ocltune
