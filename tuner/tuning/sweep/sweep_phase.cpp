#include "ocltune/tuner/tuning/sweep/sweep_phase.hpp"

#include <algorithm>
#include <set>

#include "ocltune/runtime/launches.hpp"
#include "ocltune/tuner/tuning/search_hints.hpp"

namespace ocltune {
namespace {

/// What a kept configuration's own checks take, with Oclgrind, and how many builds they may cause,
/// as a driver may compile again at each further size.
constexpr double least_config_checks_ms = 1500;
constexpr double builds_in_config_checks = 5;
/// Of a time budget, the most that is set aside for those, and for all the finals.
constexpr double config_checks_share = 0.25;
constexpr double finals_share = 0.5;
/// The finals run a shape's choice and its default about this often, and do little else there.
constexpr double runs_in_finals = 12;
constexpr double shape_checks_ms = 100;

std::set<std::string> names_in_ranges(const Plan& plan) {
  std::set<std::string> names;
  for_each_step(plan.launches, "", [&](const Step& step, const std::string&) {
    for (const Expression& extent : step.global) {
      for (const std::string& name : extent.names()) names.insert(name);
    }
  });
  return names;
}

SweepSearch search_over(const ShapeTunings& shapes, const TuneSettings& settings) {
  std::vector<Space> spaces;
  std::vector<Shape> weighted;
  for (const ShapeTuning* shape : shapes) {
    spaces.push_back(shape->space);
    weighted.push_back({shape->sizes(), shape->weight});
  }
  return {std::move(spaces),
          std::move(weighted),
          {.seed = settings.seed,
           .weigh_cost = settings.budget.seconds.has_value(),
           .learns = settings.strategy == "model",
           .serves_between = !shapes.front()->problem.plan.captured,
           .preferred_sizes = names_in_ranges(shapes.front()->problem.plan),
           .hints_at = [shapes](std::size_t shape) { return shapes[shape]->baseline.hints(); }}};
}

double best_run_ms(const ShapeTuning& shape) {
  const Trial* best = shape.history.best();
  return best != nullptr ? shape.history.run_ms(*best) : 0;
}

}  // namespace

std::vector<Trial> candidate_trials(const ShapeTunings& shapes) {
  std::vector<Trial> trials;
  for (const ShapeTuning* shape : shapes) {
    for (const Trial& trial : shape->history.trials()) {
      if (trial.config != shape->default_config()) trials.push_back(trial);
    }
  }
  return trials;
}

SweepPhase::SweepPhase(const ShapeTunings& shapes, const TuneSettings& settings, WorkerPool& pool,
                       const Stopwatch& clock)
    : shapes_(shapes),
      settings_(settings),
      pool_(pool),
      clock_(clock),
      search_(search_over(shapes, settings)),
      trials_(candidate_trials(shapes)),
      early_failures_(shapes.front()->space) {
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    ShapeTuning& shape = *shapes[index];
    runners_.emplace_back(shape.problem, shape.pool, shape.history, shape.default_config(),
                          settings.cut_short, clock);
    tell_all(index);
    // An imported best, or one from an earlier sweep's finals, has no trial here.
    const std::optional<BestEntry>& stored = shape.stored;
    if (!stored || shape.history.find(stored->config) != nullptr || shape.problem.objective)
      continue;
    tell(index, {.config = stored->config, .time_ms = stored->time_ms});
  }
  const std::size_t middle = shapes.size() / 2;
  const ShapeTuning& first = *shapes[middle];
  for (const Config& config :
       laid_over_default(first.try_first, first.space, first.default_config())) {
    SweepPick pick{middle, first.space.point(config).value()};
    if (search_.claim(pick)) asked_.push_back(std::move(pick));
  }
}

void SweepPhase::tell(std::size_t shape, const Trial& trial) {
  const ShapeTuning& at = *shapes_[shape];
  const auto seen = observe(at.space, trial, [&](const Trial& timed) { return at.score(timed); });
  has_success_ = has_success_ || trial.status == Status::ok;
  if (trial.config == at.default_config()) {
    search_.tell_default(
        shape, seen.value_or(Observation{
                   {}, trial.status, trial.time_ms ? at.score(trial) : 0, trial.cost_ms}));
  } else if (seen) {
    search_.tell(shape, *seen);
  }
}

void SweepPhase::tell_all(std::size_t shape) {
  for (const Trial& trial : shapes_[shape]->history.trials()) tell(shape, trial);
}

void SweepPhase::repeat_due_trials() {
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    if (shapes_[shape]->baseline.repeat_due_trials()) tell_all(shape);
  }
}

void SweepPhase::report(Progress::Phase phase, const Trial* latest) const {
  if (!settings_.on_progress) return;
  settings_.on_progress({phase, pool_.device(), settings_.budget, settings_.budget.trials, trials_,
                         latest, nullptr, clock_.elapsed_ms()});
}

double SweepPhase::config_checks_ms() const {
  if (!shapes_.front()->problem.derives_sizes) return least_config_checks_ms;
  double build_ms = 0;
  for (const auto& built : build_ms_) {
    build_ms += std::max(built.second, 0.0) / static_cast<double>(build_ms_.size());
  }
  return least_config_checks_ms + builds_in_config_checks * build_ms;
}

std::size_t SweepPhase::most_configs() const {
  const std::size_t most = std::min(settings_.most_configs, shapes_.size());
  if (!settings_.budget.seconds || !shapes_.front()->problem.derives_sizes) return most;
  const double affordable =
      config_checks_share * 1000 * *settings_.budget.seconds / config_checks_ms();
  return static_cast<std::size_t>(std::min(static_cast<double>(most), std::max(affordable, 3.0)));
}

double SweepPhase::kept_checks_ms() const {
  if (!shapes_.front()->problem.traits.uses_device) return 0;
  return static_cast<double>(most_configs()) * config_checks_ms();
}

double SweepPhase::finals_ms() const {
  double total_ms = kept_checks_ms();
  for (const ShapeTuning* shape : shapes_) {
    const Trial* untuned = shape->working_default();
    const double default_ms = untuned != nullptr ? shape->history.run_ms(*untuned) : 0;
    total_ms += shape_checks_ms + runs_in_finals * (best_run_ms(*shape) + default_ms);
  }
  return total_ms;
}

double SweepPhase::spent_share() const {
  const std::optional<std::size_t>& trials = settings_.budget.trials;
  const std::optional<double>& seconds = settings_.budget.seconds;
  double share = 0;
  if (trials) {
    const std::size_t used = trials_.size() + in_flight_;
    share = used >= *trials ? 1 : static_cast<double>(used) / static_cast<double>(*trials);
  }
  if (!seconds) return share;
  const double budget_ms = 1000 * *seconds;
  return std::max(
      share, clock_.elapsed_ms() / (budget_ms - std::min(finals_ms(), finals_share * budget_ms)));
}

std::optional<SweepPick> SweepPhase::next_pick() {
  if (end_) return std::nullopt;
  const double spent = spent_share();
  if (spent >= 1) {
    end_ = TuneEnd::budget_spent;
    return std::nullopt;
  }
  if (asked_.empty()) {
    const std::size_t count = std::max(settings_.batch > 0 ? settings_.batch : usual_sweep_batch,
                                       pool_.size() - in_flight_);
    std::ranges::move(search_.ask(count, spent), std::back_inserter(asked_));
  }
  if (asked_.empty()) return std::nullopt;
  SweepPick pick = std::move(asked_.front());
  asked_.pop_front();
  return pick;
}

/// The next request goes to the worker that has just built this configuration. Where runs are short
/// beside that build, a further shape comes almost for free.
void SweepPhase::follow_up(const Trial& trial) {
  if (!settings_.budget.seconds || trial.status != Status::ok) return;
  std::vector<std::size_t> cheap;
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    if (runs_in_finals * best_run_ms(*shapes_[shape]) < build_ms_[trial.config])
      cheap.push_back(shape);
  }
  if (auto pick = search_.ask_for(trial.config, cheap)) asked_.push_front(std::move(*pick));
}

void SweepPhase::take(const Reply& reply) {
  const Trial& trial = reply.trial;
  const std::size_t index =
      std::ranges::find(shapes_, trial.sizes, &ShapeTuning::sizes) - shapes_.begin();
  ShapeTuning& shape = *shapes_.at(index);
  refuse_faulty_problem(shape.problem, shape.default_config(), reply);
  shape.history.record(trial);
  tell(index, *shape.history.find(trial.config));
  trials_.push_back(trial);
  report(Progress::Phase::searching, &trial);
  build_ms_.try_emplace(trial.config, trial.cost_ms - static_cast<double>(trial.runs.size() + 1) *
                                                          shape.history.run_ms(trial));
  follow_up(trial);
  if (!has_success_) {
    early_failures_.add(trial);
    if (early_failures_.common_cause()) end_ = TuneEnd::one_cause;
  } else if (settings_.is_enough && settings_.is_enough(trials_)) {
    end_ = TuneEnd::enough;
  }
}

TuneEnd SweepPhase::run() {
  while (true) {
    while (in_flight_ < pool_.size()) {
      const std::optional<SweepPick> pick = next_pick();
      if (!pick) break;
      runners_[pick->shape].submit(shapes_[pick->shape]->space.config(pick->point));
      ++in_flight_;
    }
    if (in_flight_ == 0) return end_.value_or(TuneEnd::space_exhausted);
    if (pool_.gains_worker()) continue;
    const std::optional<Reply> reply = pool_.next_reply();
    if (!reply) throw Cancelled();
    --in_flight_;
    take(*reply);
  }
}

}  // namespace ocltune
