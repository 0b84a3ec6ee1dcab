#include "ocltune/tuner/tuning/sweep/sweep_finals.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "ocltune/base/statistics.hpp"
#include "ocltune/tuner/tuning/confirmation.hpp"
#include "ocltune/tuner/tuning/sweep/case_edges.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

/// What the speed of a choice that has not been raced counts for, round by round. The rule may
/// first put right what the search had flattered, and must then come to rest.
constexpr std::array untested_credits = {1.0, 0.97, 0.85, 0.5};
/// After this, only what has passed may serve, or the default.
constexpr int most_rounds_of_testing = 12;
constexpr double repeats_ms = 15;
/// A race is granted this even where the budget is spent.
constexpr double granted_ms = 300;
constexpr double most_race_rounds = 40;

/// Where all configurations tie, noise alone must not cut up the rule.
bool is_slower(const Speedup& speedup) { return speedup.value < (speedup.high < 1 ? 0.97 : 0.85); }

}  // namespace

SweepFinals::SweepFinals(const ShapeTunings& shapes, const TuneSettings& settings,
                         SweepPhase& phase, const Stopwatch& clock)
    : shapes_(shapes),
      settings_(settings),
      phase_(phase),
      clock_(clock),
      search_ms_(clock.elapsed_ms()) {}

double SweepFinals::ms_left() const {
  return 1000 * settings_.budget.seconds.value_or(HUGE_VAL) - clock_.elapsed_ms();
}

double SweepFinals::credit(std::size_t shape, const std::optional<Config>& config) const {
  const ShapeTuning& at = *shapes_[shape];
  const Config& sent = config ? *config : at.default_config();
  if (rejected_.contains(sent) || at.history.has_failed(sent)) return -1;
  if (sent == at.default_config()) return 1;
  if (!is_in_space(at.space, sent)) return -1;
  if (const auto tested = passed_.find({shape, sent}); tested != passed_.end()) {
    // A single configuration leaves no room for the default, and is a compromise by request.
    const bool has_better = phase_.most_configs() > 1 && at.working_default() != nullptr &&
                            !rejected_.contains(at.default_config());
    return tested->second.is_slower_than_default && has_better ? -1 : 1;
  }
  if (round_ >= most_rounds_of_testing) return -1;
  const bool is_late = round_ > 0 && ms_left() < phase_.kept_checks_ms();
  return is_late || round_ >= std::ssize(untested_credits) ? untested_credits.back()
                                                           : untested_credits.at(round_);
}

void SweepFinals::choose(const Dispatch& dispatch) {
  choices_.clear();
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    const std::optional<Config>& config = dispatch.case_of(shapes_[shape]->sizes()).config;
    if (credit(shape, config) < 0) continue;
    choices_.emplace_back(shape, config.value_or(shapes_[shape]->default_config()));
  }
}

const FinalsResult* SweepFinals::result_at(std::size_t shape) const {
  const auto choice = std::ranges::find(choices_, shape, &Choice::first);
  return choice != choices_.end() ? &passed_.at(*choice).result : nullptr;
}

bool SweepFinals::passes(ShapeTuning& shape, const Reply& reply) {
  if (reply.trial.status == Status::ok) return true;
  refuse_faulty_problem(shape.problem, shape.default_config(), reply);
  if (shape.working_default() != nullptr) {
    refuse_to_blame_for_the_machine(shape.pool, reply.trial,
                                    shape.request(Request::Task::verify, {shape.default_config()}));
  }
  Trial failed = reply.trial;
  failed.sizes = shape.sizes();
  shape.history.record(failed);
  return false;
}

void SweepFinals::test_determinism() {
  ShapeTuning& shape = *shapes_.front();
  const Trial* known = shape.working_default();
  if (!shape.problem.traits.reports_metrics || known == nullptr) return;
  const Reply reply = shape.pool.ask(shape.request(Request::Task::verify, {known->config}));
  is_deterministic_ =
      reply.trial.status == Status::ok &&
      shape.history.objective().scores(known->config, reply.rounds.front()).front() ==
          shape.score(*known);
}

/// `tested` comes with the one run of its check.
bool SweepFinals::race(const Choice& choice, double time_ms, Tested& tested) {
  ShapeTuning& shape = *shapes_[choice.first];
  const Trial* untuned = shape.working_default();
  Request timing = shape.request(Request::Task::race, {choice.second});
  std::vector<std::vector<Measurement>> rounds = tested.result.evidence.rounds;
  double round_ms = shape.problem.traits.reports_metrics ? tested.result.evidence.trial.cost_ms
                                                         : rounds.front().front().time_ms;
  if (untuned != nullptr && untuned->config != choice.second) {
    timing.configs.push_back(untuned->config);
    rounds.push_back({{untuned->time_ms.value(), {}, untuned->metrics}});
    round_ms += shape.history.run_ms(*untuned);
  }
  timing.drops_losers = false;
  timing.time_limit_ms =
      std::clamp(0.04 * search_ms_ / static_cast<double>(shapes_.size()), 40.0, 2000.0);
  timing.most_rounds = static_cast<std::size_t>(
      std::clamp(std::max(time_ms, granted_ms) / round_ms, 1.0, most_race_rounds));
  timing.most_rounds = std::max(
      timing.most_rounds, rounds_beyond_budget(shape.problem, round_ms,
                                               search_ms_ / static_cast<double>(shapes_.size())));
  if (!is_deterministic_) {
    const Reply reply = shape.pool.ask(timing);
    if (!passes(shape, reply)) return false;
    rounds = reply.rounds;
  }
  const auto finalist = [&](std::size_t place) {
    const Config& config = timing.configs.at(place);
    return Finalist{config, rounds.at(place),
                    shape.history.objective().scores(config, rounds.at(place))};
  };
  FinalsResult& result = tested.result;
  result.winner = finalist(0);
  double score = median(result.winner->scores);
  if (untuned != nullptr) {
    result.default_config = finalist(rounds.size() - 1);
    const Speedup speedup = speedup_over(result.winner->scores, result.default_config->scores);
    if (rounds.size() == 1 || is_deterministic_ || rounds.front().size() >= rounds_for_interval) {
      result.speedup = speedup;
    }
    tested.is_slower_than_default = is_slower(speedup);
    // The machine's speed may have changed since the search.
    score = shape.score(*untuned) / speedup.value;
  }
  if (choice.second == shape.default_config()) return true;
  phase_.search().tell(choice.first, {shape.space.point(choice.second).value(), Status::ok, score});
  return true;
}

bool SweepFinals::test(const Choice& choice, double time_ms) {
  ShapeTuning& shape = *shapes_[choice.first];
  Tested tested;
  tested.result.evidence = shape.pool.ask(shape.request(Request::Task::verify, {choice.second}));
  if (!passes(shape, tested.result.evidence)) return false;
  if (shape.problem.traits.uses_device && shape.problem.outputs_checked) {
    Request repeat = shape.request(Request::Task::repeat, {choice.second});
    repeat.time_limit_ms = repeats_ms;
    const Reply repeated = shape.pool.ask(repeat);
    if (!passes(shape, repeated)) return false;
    tested.reference_leaves_unwritten = repeated.reference.leaves_unwritten;
  }
  if (!race(choice, time_ms, tested)) return false;
  if (shape.history.find(choice.second) != nullptr) shape.history.mark_verified(choice.second);
  passed_[choice] = std::move(tested);
  return credit(choice.first, choice.second) >= 0;
}

/// These checks take too long to be made at every shape, so the largest stands for the others.
bool SweepFinals::confirm(const Config& config) {
  std::vector<Choice> own = choices_;
  std::erase_if(own, [&](const Choice& choice) { return choice.second != config; });
  const Choice largest = std::ranges::max(
      own, {}, [&](const Choice& choice) { return volume_of(shapes_[choice.first]->sizes()); });
  ShapeTuning& shape = *shapes_[largest.first];
  Tested& tested = passed_.at(largest);
  Sanitizer sanitizer(shape.problem, shape.pool, settings_);
  if (!simulated_.contains(config)) sanitizer.start(config, shape.default_config());
  if (!std::exchange(tested.has_derived_sizes, true)) {
    const double spare_ms =
        std::min(ms_left(), 0.1 * search_ms_) / static_cast<double>(phase_.most_configs());
    const Reply confirmed = confirm_winner(
        shape.pool, shape.problem,
        {config, shape.default_config(), finals_input_seed(settings_.seed), spare_ms});
    if (!passes(shape, confirmed)) return false;
    Reply& evidence = tested.result.evidence;
    std::ranges::copy(confirmed.checked_sizes, std::back_inserter(evidence.checked_sizes));
    std::ranges::copy(confirmed.failed_sizes, std::back_inserter(evidence.failed_sizes));
  }
  if (!simulated_.contains(config))
    simulated_[config] = sanitizer.check(config, shape.default_config());
  const Reply& simulated = simulated_.at(config);
  for (const Choice& choice : own) {
    if (!passes(*shapes_[choice.first], simulated)) return false;
    passed_.at(choice).result.evidence.not_sanitized = simulated.not_sanitized;
    passed_.at(choice).result.evidence.shared_findings = simulated.shared_findings;
  }
  return true;
}

/// The look-up offers nothing beyond what has passed, so this is what lets it follow the rule.
void SweepFinals::check_edges(const Dispatch::Case& one) {
  // The smallest shape of the case is the cheapest to start from.
  std::map<Config, std::size_t> smallest;
  const auto volume = [&](std::size_t shape) { return volume_of(shapes_[shape]->sizes()); };
  for (const auto& [shape, config] : choices_) {
    if (!lies_in(shapes_[shape]->sizes(), one.serves)) continue;
    std::size_t& known = smallest.try_emplace(config, shape).first->second;
    if (volume(shape) < volume(known)) known = shape;
  }
  for (const auto& [config, start] : smallest) {
    std::vector<Scope> passed;
    for (const Choice& choice : choices_) {
      if (choice.second != config) continue;
      passed.push_back(shapes_[choice.first]->sizes());
      std::ranges::copy(passed_.at(choice).result.evidence.checked_sizes,
                        std::back_inserter(passed));
    }
    Tested& tested = passed_.at({start, config});
    check_case_edges({*shapes_[start], shapes_, settings_, config, one.serves,
                      tested.reference_leaves_unwritten, ms_left() < 0},
                     std::move(passed), tested.result.evidence);
  }
}

std::optional<Dispatch> SweepFinals::decide() {
  test_determinism();
  for (;; ++round_) {
    phase_.repeat_due_trials();
    std::optional<Dispatch> dispatch = phase_.search().dispatch(
        phase_.most_configs(), [&](std::size_t shape, const std::optional<Config>& config) {
          return credit(shape, config);
        });
    if (!dispatch) return std::nullopt;
    choose(*dispatch);
    std::vector<Choice> untested = choices_;
    std::erase_if(untested, [&](const Choice& choice) { return passed_.contains(choice); });
    bool have_passed = true;
    for (std::size_t index = 0; index < untested.size(); ++index) {
      const double time_ms = ms_left() / 2 / static_cast<double>(untested.size() - index);
      have_passed = test(untested[index], time_ms) && have_passed;
    }
    // The races have taught the search more, which is worth a new rule while there is time.
    if (!have_passed || (!untested.empty() && ms_left() > phase_.kept_checks_ms())) continue;
    std::set<Config> kept;
    for (const Choice& choice : choices_) kept.insert(choice.second);
    const auto failed =
        std::ranges::find_if_not(kept, [&](const Config& one) { return confirm(one); });
    if (failed == kept.end()) {
      for (const Dispatch::Case& one : dispatch->cases) check_edges(one);
      return dispatch;
    }
    rejected_.insert(*failed);
  }
}

}  // namespace ocltune
