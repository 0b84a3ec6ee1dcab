#include "ocltune/tuner/tuning/finals.hpp"

#include <algorithm>

#include "ocltune/base/statistics.hpp"
#include "ocltune/measure/worker/timing_rules.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"

namespace ocltune {
namespace {

constexpr int most_races = 3;
/// Granted even where the budget is spent.
constexpr double shortest_race_ms = 400;

}  // namespace

Finals::Finals(const Problem& problem, TrialHistory& history, WorkerPool& pool,
               Sanitizer* sanitizer, Settings settings)
    : problem_(problem),
      history_(history),
      pool_(pool),
      sanitizer_(sanitizer),
      settings_(std::move(settings)) {}

bool Finals::has_rejected(const Config& config) const {
  return rejected_.contains(config) || history_.has_failed(config);
}

Request Finals::request(Request::Task task, std::vector<Config> configs) const {
  return {.task = task,
          .configs = std::move(configs),
          .default_config = settings_.default_config,
          // The search uses seed 0; any that is no multiple of four gives other poison too.
          .seed = 4 * settings_.seed + 1};
}

/// New inputs cannot keep a configuration from building or starting. If the default no longer
/// does either, every good trial would be overwritten in turn.
void Finals::refuse_to_blame_for_the_machine(const Trial& trial) {
  const auto never_ran = [](const Trial& failed) {
    return !failed.failed_sizes &&
           (failed.status == Status::compile_error || failed.status == Status::launch_error);
  };
  const Config& untuned = settings_.default_config;
  if (!never_ran(trial) || has_rejected(untuned)) return;
  if (trial.config == untuned ||
      never_ran(pool_.ask(request(Request::Task::verify, {untuned})).trial)) {
    throw DeviceLost("the default worked before, and now ends in " +
                     std::string(status_name(trial.status)) + ": " + trial.detail);
  }
}

void Finals::judge(const Reply& reply) {
  const Config& config = reply.trial.config;
  const Trial* known = history_.find(config);
  if (reply.trial.status != Status::ok) {
    refuse_faulty_problem(problem_, settings_.default_config, reply);
    refuse_to_blame_for_the_machine(reply.trial);
    rejected_.insert(config);
    if (known != nullptr) history_.record(reply.trial);
    return;
  }
  passed_[config] = reply;
  if (known == nullptr || known->status != Status::ok) return;
  if (problem_.traits.reports_metrics && !is_deterministic_) {
    is_deterministic_ = history_.objective().scores(config, reply.rounds.front()).front() ==
                        history_.objective().score(*known);
  }
  history_.mark_verified(config);
}

std::vector<Reply> Finals::check_all(const std::vector<Config>& configs) {
  for (const Config& config : configs) {
    // One that was rejected is back only if its worker proved out of line, and it has since passed.
    rejected_.erase(config);
    pool_.submit(request(Request::Task::verify, {config}));
  }
  std::vector<Reply> replies;
  while (replies.size() < configs.size()) {
    std::optional<Reply> reply = pool_.next_reply();
    if (!reply) throw Cancelled();
    replies.push_back(std::move(*reply));
  }
  std::map<Config, Reply> findings;
  for (Reply& reply : replies) {
    const Config config = reply.trial.config;
    if (rejected_.contains(config)) continue;
    if (sanitizer_ != nullptr && reply.trial.status == Status::ok && !findings.contains(config)) {
      findings[config] = sanitizer_->check(config, settings_.default_config);
    }
    const Reply found = findings.contains(config) ? findings.at(config) : Reply{};
    reply.skipped_checks.insert(reply.skipped_checks.end(), found.skipped_checks.begin(),
                                found.skipped_checks.end());
    judge(found.trial.status == Status::ok ? reply : found);
  }
  return replies;
}

void Finals::verify() {
  if (passed_.empty()) hold_heats();
  while (true) {
    std::vector<Config> unchecked = line_up();
    std::erase_if(unchecked, [&](const Config& config) {
      const Trial* known = history_.find(config);
      return passed_.contains(config) ||
             (is_deterministic_.value_or(false) && known != nullptr && known->verified);
    });
    if (unchecked.empty()) return;
    if (problem_.traits.reports_metrics && !is_deterministic_) unchecked.resize(1);
    check_all(unchecked);
  }
}

/// Where the budget has no room for three rounds, earlier runs of the same configurations stand in.
Reply Finals::time_in_turns(const std::vector<Config>& configs) {
  Request timing = request(Request::Task::race, configs);
  timing.time_limit_ms = settings_.race_ms;
  const double rounds_left = std::max(ms_left(), shortest_race_ms) / round_ms(configs);
  if (rounds_left < 1000) {
    // Checks that ran side by side were not on one worker, as at least one round must be.
    timing.most_rounds = std::max<std::size_t>(static_cast<std::size_t>(rounds_left),
                                               pool_.concurrent_timings() > 1 ? 1 : 0);
  }
  // Short of the rounds for an interval, more than three would only keep the other
  // concurrent_timings idle.
  if (!heat_scores_.empty() && !has_room_for_interval(round_ms(configs), settings_.race_ms)) {
    timing.most_rounds = std::min(fewest_rounds, timing.most_rounds.value_or(fewest_rounds));
  }
  Reply reply = pool_.ask(timing);
  if (reply.trial.status != Status::ok ||
      timing.most_rounds.value_or(fewest_rounds) >= fewest_rounds) {
    return reply;
  }
  for (std::size_t index = 0; index < configs.size(); ++index) {
    std::vector<Measurement>& runs = reply.rounds[index];
    const Measurement& checked = passed_.at(configs[index]).rounds.front().front();
    runs.push_back(checked);
    if (runs.size() == fewest_rounds) continue;
    const Trial* known = history_.find(configs[index]);
    const bool was_timed = known != nullptr && known->time_ms;
    runs.push_back(was_timed ? Measurement{*known->time_ms, checked.launches, known->metrics}
                             : checked);
  }
  return reply;
}

std::optional<std::vector<Finalist>> Finals::race() {
  const std::vector<Config> configs = line_up();
  Reply reply;
  if (is_deterministic_.value_or(false)) {
    for (const Config& config : configs) {
      const Trial* known = history_.find(config);
      reply.rounds.push_back(passed_.contains(config)
                                 ? passed_.at(config).rounds.front()
                                 : std::vector<Measurement>{{*known->time_ms, {}, known->metrics}});
    }
  } else if (!configs.empty()) {
    reply = time_in_turns(configs);
  }
  if (reply.trial.status != Status::ok) {
    judge(reply);
    return std::nullopt;
  }
  std::vector<Finalist> finalists;
  for (std::size_t index = 0; index < configs.size(); ++index) {
    const Config& config = configs[index];
    const std::vector<Measurement>& runs = reply.rounds[index];
    const Reply checks = passed_.contains(config) ? passed_.at(config) : Reply{};
    finalists.push_back({config, runs, history_.objective().scores(config, runs),
                         checks.checked_sizes, checks.skipped_checks});
  }
  const bool has_time = heat_scores_.empty() &&
                        std::max(ms_left(), shortest_race_ms) > fewest_runs * round_ms(configs);
  if (++races_ < most_races && has_time && are_others_ahead(finalists)) return std::nullopt;
  return finalists;
}

bool Finals::are_others_ahead(const std::vector<Finalist>& finalists) {
  // How much slower the whole machine is now than during the search.
  std::vector<double> drifts;
  for (const Finalist& finalist : finalists) {
    const Trial* known = history_.find(finalist.config);
    if (known == nullptr || known->status != Status::ok) continue;
    drifts.push_back(lead(history_.objective().score(*known), median(finalist.scores)));
  }
  if (drifts.empty()) return false;
  std::ranges::sort(drifts);
  const double drift = drifts[(drifts.size() - 1) / 2];
  for (const Finalist& finalist : finalists) {
    const double score = median(finalist.scores);
    raced_scores_[finalist.config] = score > 0 ? score / drift : score * drift;
  }
  return !raced_scores_.contains(line_up().front());
}

}  // namespace ocltune
