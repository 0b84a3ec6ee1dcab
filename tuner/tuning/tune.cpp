#include "ocltune/tuner/tuning/tune.hpp"

#include <algorithm>
#include <set>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/rivals.hpp"
#include "ocltune/tuner/tuning/search_hints.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

/// Of a time budget, the rest is left for the finals.
constexpr double search_share = 0.88;
/// Neighbours in the listing share their first parameters, and so often their faults.
constexpr std::size_t defaults_tried_in_order = 6;

Budget choose_budget(const TuneSettings& settings, const Space& space) {
  if (settings.budget.trials || settings.budget.seconds || settings.strategy == "exhaustive")
    return settings.budget;
  const auto varied = std::ranges::count_if(
      space.parameters(), [](const Parameter& parameter) { return parameter.values.size() > 1; });
  const double trials = std::clamp(12.0 * static_cast<double>(varied), 40.0, 300.0);
  return {.trials = static_cast<std::size_t>(std::min(trials, space.count().valid))};
}

class Tuning {
 public:
  Tuning(const Problem& problem, const TuneSettings& settings)
      : problem_(problem),
        settings_(settings),
        store_(settings.store),
        pool_(problem, settings.pool),
        space_(open_space(problem, pool_.device())),
        book_(problem, space_, store_, pool_),
        entry_(blank_entry(problem, pool_.device())),
        result_{.device = pool_.device(), .budget = choose_budget(settings, space_)} {
    if (settings.sanitize) sanitizer_.emplace(problem, pool_.device(), settings.pool);
    if (!result_.budget.seconds) {
      const double most = static_cast<double>(result_.budget.trials.value_or(std::size_t{1} << 62));
      planned_ = static_cast<std::size_t>(std::min(most, space_.count().valid));
    }
  }

  TuneResult run() {
    report(Progress::Phase::starting);
    const std::optional<BestEntry> stored_before = store_.best_in_place_of(entry_);
    std::optional<std::vector<Contestant>> contestants;
    try {
      find_default_and_search();
      result_.search_ms = clock_.elapsed_ms();
      if (result_.end != TuneEnd::one_cause) contestants = hold_finals();
    } catch (const Cancelled&) {
      result_.end = TuneEnd::interrupted;
    } catch (const DeviceLost& lost) {
      result_.end = TuneEnd::device_lost;
      result_.cause = lost.what();
    }
    if (result_.search_ms == 0) result_.search_ms = clock_.elapsed_ms();
    if (const Trial* trial = book_.find(entry_.default_config)) result_.default_trial = *trial;
    if (contestants) {
      name_winner(*contestants, entry_, stored_config(), result_);
    } else {
      name_best_so_far(book_, entry_, stored_config() ? stored_before : std::nullopt, result_);
    }
    store_winner(stored_before);
    result_.trials = book_.trials();
    result_.finals_ms = clock_.elapsed_ms() - result_.search_ms;
    result_.worker_time = pool_.time_spent();
    return result_;
  }

 private:
  void report(Progress::Phase phase, const Trial* latest = nullptr) const {
    if (!settings_.on_progress) return;
    settings_.on_progress({phase, result_.device, result_.budget, planned_, book_.trials(), latest,
                           book_.best(), clock_.elapsed_ms()});
  }

  bool is_budget_spent() const {
    const Budget& budget = result_.budget;
    return (budget.trials && book_.trials().size() >= *budget.trials) ||
           (budget.seconds && clock_.elapsed_ms() >= 1000 * *budget.seconds &&
            !book_.trials().empty());
  }

  /// Without a stated default, the first configuration that works takes its place.
  void find_default_and_search() {
    if (problem_.plan.stated_default) {
      entry_.default_config =
          default_config(problem_.plan, space_, constants_of(problem_.plan.sizes, result_.device));
      return search();
    }
    const auto in_order = make_strategy("exhaustive", space_, {});
    const auto at_random = make_strategy("random", space_, {});
    for (std::size_t tried = 0; result_.end != TuneEnd::one_cause; ++tried) {
      const std::vector<Point> next =
          (tried < defaults_tried_in_order ? in_order : at_random)->ask(1);
      if (next.empty()) {
        result_.end = TuneEnd::space_exhausted;
        return;
      }
      const Config config = space_.config(next.front());
      if (book_.has_failed(config) && std::ranges::count(due_again(), config) == 0) continue;
      if (book_.find(config) == nullptr && book_.best() == nullptr && is_budget_spent()) return;
      entry_.default_config = config;
      search();
      if (!book_.has_failed(config)) return;
    }
  }

  /// A candidate that hangs would be due at every rise of the deadline; it gets one more try.
  std::vector<Config> due_again() const {
    std::vector<Config> due = book_.due_again(settings_.cut_short);
    std::erase_if(due, [&](const Config& config) { return timed_out_again_.contains(config); });
    return due;
  }

  void search() {
    const std::vector<Config> due = due_again();
    LoopSettings loop{.budget = result_.budget, .batch = settings_.batch};
    if (result_.end == TuneEnd::enough) loop.budget.trials = 0;
    if (loop.budget.seconds) *loop.budget.seconds *= search_share;
    const Trial* known_default = book_.find(entry_.default_config);
    if (known_default == nullptr || known_default->status == Status::too_slow ||
        std::ranges::count(due, entry_.default_config) > 0) {
      loop.first.push_back(entry_.default_config);
    }
    for (const Config& config : due) {
      if (config != entry_.default_config) loop.first.push_back(config);
    }
    const std::set<Config> again(loop.first.begin(), loop.first.end());
    std::ranges::copy_if(book_.trials(), std::back_inserter(loop.known),
                         [&](const Trial& trial) { return !again.contains(trial.config); });
    loop.score = [&](const Trial& trial) { return book_.objective().score(trial); };
    loop.on_trial = [&](const Trial& trial) { return take(trial); };

    SearchSettings hints = search_hints(problem_, space_, book_.study(), store_);
    hints.seed = settings_.seed;
    hints.weigh_cost = result_.budget.seconds.has_value();
    const auto strategy = settings_.make_strategy
                              ? settings_.make_strategy(space_, hints)
                              : make_strategy(settings_.strategy, space_, hints);
    PoolRunner runner(problem_, pool_, entry_.default_config, settings_.cut_short, clock_);
    const StopReason reason = run_search(space_, *strategy, runner, loop);
    if (settings_.pool.cancel != nullptr && *settings_.pool.cancel) throw Cancelled();
    if (reason == StopReason::space_exhausted && result_.end == TuneEnd::budget_spent)
      result_.end = TuneEnd::space_exhausted;
  }

  bool take(const Trial& trial) {
    const bool is_repeat = book_.find(trial.config) != nullptr;
    if (trial.status == Status::timeout && (is_repeat || trial.config == entry_.default_config))
      timed_out_again_.insert(trial.config);
    book_.record(trial);
    report(Progress::Phase::searching, &trial);
    if (book_.best() == nullptr && trial.status != Status::ok) early_failures_.add(trial);
    if (book_.best() == nullptr && early_failures_.common_cause()) {
      result_.end = TuneEnd::one_cause;
      result_.cause = *early_failures_.common_cause();
      return false;
    }
    if (result_.end == TuneEnd::one_cause) result_.end = TuneEnd::budget_spent;
    if (result_.end != TuneEnd::enough && settings_.is_enough &&
        settings_.is_enough(book_.trials()))
      result_.end = TuneEnd::enough;
    const bool default_gave_way = !problem_.plan.stated_default &&
                                  trial.config == entry_.default_config &&
                                  trial.status != Status::ok;
    return !default_gave_way && (result_.end != TuneEnd::enough || is_repeat);
  }

  /// The stored best, while it is still part of the problem and not known to be wrong.
  std::optional<Config> stored_config() {
    const std::optional<BestEntry> stored = store_.best_in_place_of(entry_);
    if (!stored || book_.has_failed(stored->config)) return std::nullopt;
    const std::optional<Point> point = space_.point(stored->config);
    if (stored->config == entry_.default_config || (point && space_.contains(*point)))
      return stored->config;
    return std::nullopt;
  }

  std::vector<Contestant> hold_finals() {
    if (book_.ranking().empty()) return {};
    report(Progress::Phase::finals);
    const std::optional<Config> stored = stored_config();
    Finals finals(problem_, book_, pool_, sanitizer_ ? &*sanitizer_ : nullptr,
                  entry_.default_config, stored, settings_.seed);
    while (true) {
      finals.verify();
      if (stored && finals.has_rejected(*stored)) store_.remove_best(entry_);
      if (!due_again().empty()) {
        search();
      } else if (auto contestants =
                     finals.race(std::clamp(0.06 * result_.search_ms, 400.0, 15'000.0))) {
        return *contestants;
      }
    }
  }

  void store_winner(const std::optional<BestEntry>& stored_before) {
    if (!result_.best) {
      if (stored_before && book_.has_failed(stored_before->config)) store_.remove_best(entry_);
      return;
    }
    note_rivals(book_, known_bests(problem_, store_), *result_.best);
    store_.transaction([&] {
      // Another tuner may have stored its own winner, which ours has never been timed against.
      const std::optional<BestEntry> stored = store_.best_in_place_of(entry_);
      const bool is_newcomer = stored && stored->config != result_.best->config &&
                               (!stored_before || stored->config != stored_before->config);
      if (is_newcomer && !problem_.objective && stored->time_ms < result_.best->time_ms) return;
      store_.put_best(*result_.best);
    });
  }

  Stopwatch clock_;
  const Problem& problem_;
  const TuneSettings& settings_;
  Store store_;
  WorkerPool pool_;
  Space space_;
  TrialBook book_;
  BestEntry entry_;
  TuneResult result_;
  std::optional<Sanitizer> sanitizer_;
  std::optional<std::size_t> planned_;
  EarlyFailures early_failures_;
  std::set<Config> timed_out_again_;
};

}  // namespace

TuneResult tune(const Problem& problem, const TuneSettings& settings) {
  if (settings.batch == 0) throw Error("the batch must hold at least one trial");
  return Tuning(problem, settings).run();
}

}  // namespace ocltune
