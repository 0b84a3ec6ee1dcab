#include "ocltune/tuner/tuning/sweep/sweep_tuning.hpp"

#include <algorithm>
#include <deque>

#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/rivals.hpp"
#include "ocltune/tuner/tuning/sweep/sweep_finals.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

TuneSettings with_budget(TuneSettings settings, const std::vector<ShapeProblem>& shapes) {
  Budget& budget = settings.budget;
  const Problem& problem = shapes.front().problem;
  if (!budget.trials && !budget.seconds) budget = {problem.budget_trials, problem.budget_seconds};
  if (!budget.trials && !budget.seconds && settings.strategy != "exhaustive") {
    budget.trials = std::min<std::size_t>(60 + 8 * shapes.size(), 1000);
  }
  return settings;
}

class SweepTuning {
 public:
  SweepTuning(const std::vector<ShapeProblem>& shapes, const TuneSettings& settings, Store& store,
              WorkerPool& pool, const Stopwatch& clock)
      : settings_(with_budget(settings, shapes)),
        store_(store),
        pool_(pool),
        clock_(clock),
        result_{.device = pool.device(), .budget = settings_.budget, .sweep = SweepResult()} {
    for (const ShapeProblem& shape : shapes) {
      all_.push_back(&tunings_.emplace_back(shape, settings_, store, pool, clock));
      result_.sweep->shapes.push_back({{shape.problem.plan.sizes, shape.weight}});
    }
  }

  TuneResult run() {
    run_phases([this] { search_and_decide(); }, clock_, result_);
    if (is_cut_off() && !ready_.empty()) name_bests_so_far();
    store_bests();
    result_.trials = candidate_trials(all_);
    result_.finals_ms = clock_.elapsed_ms() - result_.search_ms;
    result_.worker_time = pool_.time_spent();
    result_.workers = pool_.reports();
    return std::move(result_);
  }

 private:
  bool is_cut_off() const {
    return result_.end == TuneEnd::interrupted || result_.end == TuneEnd::device_lost;
  }

  void measure_defaults() {
    if (settings_.on_progress) {
      settings_.on_progress({Progress::Phase::starting, pool_.device(), settings_.budget,
                             settings_.budget.trials, candidate_trials(all_), nullptr, nullptr, 0});
    }
    for (ShapeTuning* shape : all_) {
      shape->baseline.run(std::nullopt);
      shape->history.objective().require_score(shape->history.trials());
      // A default that is not stated is the first configuration that works, so here none does.
      if (shape->problem.plan.stated_default || shape->history.has_success()) {
        ready_.push_back(shape);
      } else if (ready_.empty() && shape->baseline.end() == TuneEnd::one_cause) {
        result_.cause = shape->baseline.common_cause();
      }
    }
  }

  void search_and_decide() {
    measure_defaults();
    if (ready_.empty()) {
      result_.end = result_.cause.empty() ? all_.front()->baseline.end() : TuneEnd::one_cause;
      return;
    }
    phase_.emplace(ready_, settings_, pool_, clock_);
    result_.end = phase_->run();
    result_.cause = result_.end == TuneEnd::one_cause ? phase_->common_cause() : "";
    result_.search_ms = clock_.elapsed_ms();
    phase_->report(Progress::Phase::finals);
    SweepFinals finals(ready_, settings_, *phase_, clock_);
    if (const std::optional<Dispatch> dispatch = finals.decide()) {
      name_bests(*dispatch, [&](std::size_t shape, const Config&) {
        const FinalsResult* result = finals.result_at(shape);
        return result != nullptr ? *result : FinalsResult();
      });
    }
  }

  /// Only what the search has verified at a shape may serve it.
  void name_bests_so_far() {
    if (!phase_) phase_.emplace(ready_, settings_, pool_, clock_);
    for (ShapeTuning* shape : ready_) shape->history.withdraw_doubted();
    const auto verified = [&](std::size_t shape, const Config& config) {
      const TrialHistory& history = ready_[shape]->history;
      const Trial* trial = history.find(config);
      const bool is_verified = trial != nullptr && trial->status == Status::ok && trial->verified &&
                               !history.is_doubted(config);
      return is_verified ? trial : nullptr;
    };
    const auto credit = [&](std::size_t shape, const std::optional<Config>& config) {
      return verified(shape, config.value_or(ready_[shape]->default_config())) != nullptr ? 1 : -1;
    };
    const std::optional<Dispatch> dispatch =
        phase_->search().dispatch(settings_.most_configs, credit);
    if (!dispatch) return;
    name_bests(*dispatch, [&](std::size_t shape, const Config& config) {
      const auto finalist = [](const Trial* trial) -> std::optional<Finalist> {
        if (trial == nullptr) return std::nullopt;
        return Finalist{trial->config, {{trial->time_ms.value(), {}, trial->metrics}}};
      };
      return FinalsResult{.winner = finalist(verified(shape, config)),
                          .default_config = finalist(ready_[shape]->working_default()),
                          .evidence = {.not_sanitized = "the tuning ended before its finals"}};
    });
  }

  void name_bests(const Dispatch& dispatch,
                  const std::function<FinalsResult(std::size_t, const Config&)>& result_at) {
    const std::vector<BestEntry> others = known_bests(ready_.front()->problem, store_);
    std::vector<std::optional<Config>> served(dispatch.cases.size());
    std::pair<double, double> weightiest;
    for (std::size_t index = 0; index < ready_.size(); ++index) {
      const ShapeTuning& shape = *ready_[index];
      const Dispatch::Case& one = dispatch.case_of(shape.sizes());
      BestEntry entry = blank_entry(shape.problem, pool_.device());
      entry.default_config = shape.default_config();
      entry.serves = one.serves;
      TuneResult named;
      name_winner(result_at(index, one.config.value_or(entry.default_config)), entry, named);
      if (!named.best) continue;
      note_rivals(shape.history, others, *named.best);
      served[&one - dispatch.cases.data()] = named.best->config;
      SweptShape& swept = result_.sweep->shapes[std::ranges::find(all_, &shape) - all_.begin()];
      swept.best = named.best;
      swept.skipped_checks = named.skipped_checks;
      for (const std::string& finding : named.shared_findings) {
        if (std::ranges::count(result_.shared_findings, finding) == 0) {
          result_.shared_findings.push_back(finding);
        }
      }
      if (const std::pair rank(shape.weight, volume_of(shape.sizes())); rank > weightiest) {
        weightiest = rank;
        result_.best = named.best;
        const Trial* untuned = shape.history.find(named.best->default_config);
        result_.default_trial = untuned != nullptr ? std::optional(*untuned) : std::nullopt;
        result_.best_metrics = named.best_metrics;
        result_.best_launches = named.best_launches;
      }
    }
    for (std::size_t index = 0; index < served.size(); ++index) {
      const Dispatch::Case& one = dispatch.cases[index];
      if (served[index]) result_.sweep->rule.push_back({one.serves, *served[index], !one.config});
    }
  }

  void store_bests() {
    const auto is_untouched = [](const ShapeTuning* shape) {
      return shape->history.trials().empty();
    };
    if (std::ranges::all_of(all_, is_untouched)) return;
    store_.transaction([&] {
      for (std::size_t index = 0; index < all_.size(); ++index) {
        const std::optional<BestEntry>& stored = all_[index]->stored;
        const std::optional<BestEntry>& best = result_.sweep->shapes[index].best;
        const bool is_sound = stored && !all_[index]->history.has_failed(stored->config);
        if (stored && !is_sound) store_.remove_best(*stored);
        if (best && is_sound && is_cut_off()) {
          result_.stored_best_kept = stored->config;
        } else if (best) {
          store_.put_best(*best);
        }
      }
    });
  }

  TuneSettings settings_;
  Store& store_;
  WorkerPool& pool_;
  const Stopwatch& clock_;
  std::deque<ShapeTuning> tunings_;
  ShapeTunings all_;
  /// Those that have a default, and so can be searched.
  ShapeTunings ready_;
  std::optional<SweepPhase> phase_;
  TuneResult result_;
};

}  // namespace

TuneResult tune_shapes(const std::vector<ShapeProblem>& shapes, const TuneSettings& settings,
                       Store& store, WorkerPool& pool, const Stopwatch& clock) {
  return SweepTuning(shapes, settings, store, pool, clock).run();
}

}  // namespace ocltune
