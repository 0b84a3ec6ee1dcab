#include <algorithm>

#include "ocltune/base/statistics.hpp"
#include "ocltune/measure/worker/timing_rules.hpp"
#include "ocltune/tuner/tuning/finals.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

constexpr int most_attempts = 3;
/// Each race is granted this even where the budget is spent.
constexpr double granted_ms = 500;
/// A tie with a lead above this has had too few rounds for the machine's noise.
constexpr double lead_worth_proving = 1.15;

bool beats(const Finalist& one, const Finalist& other) {
  return speedup_over(one.scores, other.scores).low > 1;
}

const Finalist& leader_of(const std::vector<Finalist>& race) {
  std::vector<std::vector<double>> scores(race.size());
  std::ranges::transform(race, scores.begin(), &Finalist::scores);
  return race[race_leader(scores)];
}

}  // namespace

double Finals::round_ms(const std::vector<Config>& configs) const {
  double total_ms = 0;
  for (const Config& config : configs) {
    if (const Trial* known = history_.find(config)) total_ms += history_.run_ms(*known);
  }
  return total_ms;
}

std::size_t Finals::rounds_within(double time_ms, const std::vector<Config>& configs) const {
  const double rounds = std::max(time_ms, granted_ms) / round_ms(configs);
  return static_cast<std::size_t>(std::min(rounds, static_cast<double>(Request().most_rounds)));
}

/// Without any rounds, each configuration has the one run of its check, or else of the search.
std::optional<Finals::Race> Finals::race(const Request& timing) {
  const bool is_held =
      !timing.configs.empty() && timing.most_rounds > 0 && !is_deterministic_.value_or(false);
  const Reply reply = is_held ? pool_.ask(timing) : Reply{};
  if (!passes(reply)) return std::nullopt;
  Race finalists;
  for (const Config& config : timing.configs) {
    std::vector<Measurement> runs;
    if (is_held) {
      runs = reply.rounds.at(finalists.size());
    } else if (passed_.contains(config)) {
      runs = passed_.at(config).rounds.front();
    } else {
      const Trial& known = *history_.find(config);
      runs = {{known.time_ms.value(), {}, known.metrics}};
    }
    finalists.push_back(
        {config, runs, history_.objective().scores(config, runs), typical_trial(config, runs)});
  }
  return finalists;
}

Trial Finals::typical_trial(const Config& config, const std::vector<Measurement>& runs) const {
  const Trial* known = history_.find(config);
  const bool is_known = known != nullptr && known->status == Status::ok;
  if (is_known && runs.size() < rounds_for_order) return *known;
  Measurement typical = median_run(runs);
  if (is_known) typical.metrics.insert(known->metrics.begin(), known->metrics.end());
  return {.config = config, .time_ms = typical.time_ms, .metrics = typical.metrics};
}

bool Finals::may_win(const Finalist& finalist) const {
  return !broke_requirement(finalist.config) &&
         history_.objective().meets_requirements(finalist.typical);
}

bool Finals::meet_requirements(std::span<const Finalist> finalists) {
  bool all_do = true;
  for (const Finalist& finalist : finalists) {
    if (may_win(finalist)) continue;
    beyond_limits_.insert(finalist.config);
    all_do = false;
  }
  return all_do;
}

std::optional<Finals::Race> Finals::race_contenders() {
  Request timing = request(Request::Task::race, contenders());
  timing.time_limit_ms = 0.5 * race_ms_;
  timing.fewest_rounds = rounds_within(race_ms_, timing.configs) < rounds_for_interval
                             ? rounds_for_order
                             : rounds_for_interval;
  // Checks that ran side by side were not on one worker, as at least one round must be.
  timing.most_rounds = std::max<std::size_t>(rounds_within(ms_left() / 2, timing.configs),
                                             pool_.concurrent_timings() > 1 ? 1 : 0);
  if (timing.configs.size() == 1) timing.most_rounds = 0;
  return race(timing);
}

/// The leader owes part of its lead to luck in the rounds that chose it, so the speedup is taken
/// from new ones. Their number does not depend on their times.
std::optional<Finals::Race> Finals::race_baselines(const std::vector<Config>& configs) {
  Request timing = request(Request::Task::race, configs);
  timing.drops_losers = false;
  timing.time_limit_ms = 0.25 * race_ms_;
  // The winner's own checks are still to come.
  const double checks_ms = configs.empty() ? 0 : 2 * round_ms({configs.front()});
  timing.most_rounds =
      std::min(rounds_within(ms_left() - checks_ms, configs), most_comparison_rounds);
  if (configs.size() > 1) {
    timing.most_rounds = std::max(
        timing.most_rounds, rounds_beyond_budget(problem_, round_ms(configs), settings_.search_ms));
  }
  if (configs.size() == 1) timing.fewest_rounds = rounds_for_order;
  std::optional<Race> comparison = race(timing);
  if (!comparison) return std::nullopt;
  const std::optional<Speedup> speedup = result_of(*comparison).speedup;
  timing.fewest_rounds *= 3;
  timing.time_limit_ms *= 3;
  const bool tries_again =
      speedup && speedup->is_tie() && speedup->value > lead_worth_proving &&
      rounds_within(std::min(ms_left(), 4 * race_ms_), configs) >= timing.fewest_rounds;
  return tries_again ? race(timing) : comparison;
}

FinalsResult Finals::result_of(const Race& comparison) const {
  FinalsResult result;
  Race eligible = comparison;
  std::erase_if(eligible, [&](const Finalist& finalist) { return !may_win(finalist); });
  if (eligible.empty()) return result;
  result.winner = leader_of(eligible);
  for (const Finalist& finalist : eligible) {
    const auto beats_it = [&](const Finalist& other) { return beats(other, finalist); };
    if (finalist.config == settings_.stored_best && std::ranges::none_of(eligible, beats_it)) {
      result.winner = finalist;
    }
  }
  add_speedup(comparison, result);
  return result;
}

void Finals::add_speedup(const Race& comparison, FinalsResult& result) const {
  const auto untuned = std::ranges::find(comparison, settings_.default_config, &Finalist::config);
  if (untuned == comparison.end()) return;
  result.default_config = *untuned;
  const std::vector<double>& scores = result.winner->scores;
  const bool is_known = scores.size() >= rounds_for_interval || is_deterministic_.value_or(false);
  if (result.winner->config == settings_.default_config) {
    result.speedup = Speedup{};
  } else if (is_known && std::ranges::equal(scores, untuned->scores, has_ratio)) {
    result.speedup = speedup_over(scores, untuned->scores);
  }
}

std::optional<FinalsResult> Finals::decide() {
  const std::optional<Race> choice = race_contenders();
  if (!choice || !meet_requirements(*choice)) return std::nullopt;
  std::vector<Config> leader;
  if (!choice->empty()) {
    leader = {leader_of(*choice).config};
    sanitizer_.start(leader.front(), settings_.default_config);
  }
  const std::optional<Race> comparison = race_baselines(with_baselines(leader));
  if (!comparison || !meet_requirements(std::span(*comparison).first(leader.size())))
    return std::nullopt;
  const bool has_time = repeated_scores_.empty() &&
                        rounds_within(ms_left(), with_baselines(contenders())) > rounds_for_order;
  if (++attempts_ < most_attempts && has_time && are_others_ahead(*choice, *comparison)) {
    return std::nullopt;
  }
  FinalsResult result = result_of(*comparison);
  if (!result.winner) return result;
  if (!check_winner(result)) return std::nullopt;

  // Contenders that have not met the winner are held against their own race's leader.
  std::map<Config, bool> is_tied;
  for (const Finalist& other : *choice) is_tied[other.config] = !beats(leader_of(*choice), other);
  for (const Finalist& other : *comparison) {
    is_tied[other.config] = may_win(other) && !beats(*result.winner, other);
  }
  for (const auto& [config, tied] : is_tied) {
    if (tied && config != result.winner->config) result.tied.push_back(config);
  }
  return result;
}

}  // namespace ocltune
