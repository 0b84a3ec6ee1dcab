#include "ocltune/tuner/tuning/tune.hpp"

#include <algorithm>
#include <limits>

#include "ocltune/measure/pool/scheduler.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/each_kind.hpp"
#include "ocltune/tuner/tuning/find_winners.hpp"
#include "ocltune/tuner/tuning/front_tuning.hpp"
#include "ocltune/tuner/tuning/rivals.hpp"
#include "ocltune/tuner/tuning/search_phase.hpp"
#include "ocltune/tuner/tuning/sweep/sweep_tuning.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

class Tuning {
 public:
  Tuning(const Problem& problem, const TuneSettings& settings, Store& store, WorkerPool& pool,
         const Stopwatch& clock)
      : clock_(clock),
        problem_(problem),
        settings_(with_sanitizer(settings)),
        store_(store),
        pool_(pool),
        space_(open_space(problem, pool_.device())),
        history_(problem, space_, store_, pool_, settings.retry_failed),
        search_(problem, settings_, space_, store_, pool_, history_, clock_),
        entry_(blank_entry(problem, pool_.device())),
        stored_(store_.best_in_place_of(entry_)),
        result_{.device = pool_.device(), .budget = search_.budget()},
        sanitizer_(problem, pool, settings) {}

  TuneResult run() {
    search_.report(Progress::Phase::starting);
    std::optional<FinalsResult> finals;
    const auto phases = [&] {
      search_.run(stored_config());
      result_.search_ms = clock_.elapsed_ms();
      result_.end = search_.end();
      if (result_.end == TuneEnd::one_cause) result_.cause = search_.common_cause();
      history_.objective().require_score(history_.trials());
      if (history_.has_success()) finals = hold_finals();
    };
    run_phases(phases, clock_, result_);
    entry_.outputs_checked = problem_.outputs_checked;
    entry_.default_config = search_.default_config();
    if (const Trial* trial = history_.find(entry_.default_config)) result_.default_trial = *trial;
    if (finals) name_winner(*finals, entry_, result_);
    // Without finals, an outlier's time must not make the best so far.
    history_.withdraw_doubted();
    if (!finals) {
      for (const Trial& trial : sanitizer_.failures()) {
        if (history_.find(trial.config) != nullptr) history_.record(trial);
      }
      name_best_so_far(history_, entry_, stored_config() ? stored_ : std::nullopt, result_);
    }
    store_winner();
    result_.trials = history_.trials();
    result_.finals_ms = clock_.elapsed_ms() - result_.search_ms;
    result_.worker_time = pool_.time_spent();
    result_.workers = pool_.reports();
    return result_;
  }

 private:
  /// On a core that no worker uses, Oclgrind looks at each new leader while the search goes on.
  TuneSettings with_sanitizer(TuneSettings settings) {
    settings.on_progress = [this, report = settings.on_progress](const Progress& progress) {
      if (progress.best != nullptr && pool_.spare_cores() > 0 && !sanitizer_.is_busy()) {
        sanitizer_.start(progress.best->config, search_.default_config());
      }
      if (report) report(progress);
    };
    return settings;
  }

  /// The stored best, while it is still part of the problem and not known to be wrong.
  std::optional<Config> stored_config() const {
    if (!stored_ || history_.has_failed(stored_->config)) return std::nullopt;
    if (stored_->config != search_.default_config() && !is_in_space(space_, stored_->config)) {
      return std::nullopt;
    }
    return stored_->config;
  }

  FinalsResult hold_finals() {
    search_.report(Progress::Phase::finals);
    const std::optional<double> seconds = result_.budget.seconds;
    const double left_ms =
        seconds ? 1000 * *seconds - clock_.elapsed_ms() : std::numeric_limits<double>::infinity();
    const std::optional<Config> stored = stored_config();
    Finals finals(problem_, history_, pool_, sanitizer_,
                  {search_.default_config(), stored, settings_.seed, left_ms, result_.search_ms});
    while (true) {
      finals.verify();
      if (stored && finals.has_rejected(*stored)) store_.remove_best(entry_);
      if (search_.repeat_due_trials()) continue;
      if (std::optional<FinalsResult> result = finals.decide()) return *result;
    }
  }

  void store_winner() {
    if (!result_.best) {
      const Trial* own = stored_ ? history_.find(stored_->config) : nullptr;
      const bool breaks_requirement = own != nullptr && own->status == Status::ok &&
                                      !history_.objective().meets_requirements(*own);
      if (breaks_requirement || (stored_ && history_.has_failed(stored_->config)))
        store_.remove_best(entry_);
      return;
    }
    if (result_.stored_best_kept) return;
    note_rivals(history_, known_bests(problem_, store_), *result_.best);
    store_.transaction([&] {
      // Another tuner may have stored its own winner, which ours has never been timed against.
      const std::optional<BestEntry> now = store_.best_in_place_of(entry_);
      const bool is_newcomer = now && now->config != result_.best->config &&
                               (!stored_ || now->config != stored_->config);
      if (is_newcomer && !problem_.objective && now->time_ms < result_.best->time_ms) {
        result_.stored_best_kept = now->config;
      } else {
        store_.put_best(*result_.best);
      }
    });
  }

  const Stopwatch& clock_;
  const Problem& problem_;
  TuneSettings settings_;
  Store& store_;
  WorkerPool& pool_;
  Space space_;
  TrialHistory history_;
  SearchPhase search_;
  BestEntry entry_;
  std::optional<BestEntry> stored_;
  TuneResult result_;
  Sanitizer sanitizer_;
};

void deploy(const DeploymentHooks& hooks, const Problem& problem, const TuneSettings& settings,
            TuneResult& result) {
  try {
    result.deployment = hooks.deploy(problem, on_device_of(result, settings), result);
  } catch (const Error& error) {
    // A further launch can fail for reasons that must not cost the tuning's result.
    if (settings.pool.launcher.empty()) throw;
    result.deployment = Deployment{.refusals = {error.what()}};
  }
}

}  // namespace

TuneResult find_winners(const Problem& problem, const TuneSettings& settings, System& system) {
  const std::vector<ShapeProblem> shapes =
      problem.shapes.empty() ? std::vector<ShapeProblem>() : shape_problems(problem, settings);
  Stopwatch clock(system);
  Store store(settings.store);
  Scheduler scheduler(problem, settings.pool, /*takes_several=*/true, system);
  scheduler.first_group();
  // Time in a batch system's queue is no part of the budget.
  if (!settings.pool.launcher.empty()) clock = Stopwatch(system);
  if (settings.portable) return tune_portable(problem, settings, store, scheduler, clock);
  return tune_each_kind(scheduler, [&](WorkerPool& pool) {
    if (!problem.further_objectives.empty())
      return tune_front(problem, settings, store, pool, clock);
    if (!shapes.empty()) return tune_shapes(shapes, settings, store, pool, clock);
    return Tuning(problem, settings, store, pool, clock).run();
  });
}

TuneSettings on_device_of(const TuneResult& result, TuneSettings settings) {
  // An index says nothing of the node on which a further worker will land.
  if (!result.workers.empty()) {
    settings.pool.device = settings.pool.launcher.empty()
                               ? std::to_string(result.workers.front().device_index)
                               : result.device.name;
  }
  return settings;
}

TuneResult tune(const Problem& problem, const TuneSettings& settings) {
  const DeploymentHooks* hooks = deployment_hooks(problem);
  // A library has no way to pick among trade-offs.
  if (hooks == nullptr || has_trade_offs(problem) || settings.portable)
    return find_winners(problem, settings);
  TuneSettings search = settings;
  if (auto& seconds = search.budget.seconds) *seconds -= hooks->seconds_needed(*seconds);
  TuneResult result = find_winners(problem, search);
  deploy(*hooks, problem, settings, result);
  for (TuneResult& other : result.other_kinds) deploy(*hooks, problem, settings, other);
  return result;
}

}  // namespace ocltune
