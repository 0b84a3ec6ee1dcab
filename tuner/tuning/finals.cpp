#include "ocltune/tuner/tuning/finals.hpp"

#include <algorithm>

#include "ocltune/tuner/tuning/confirmation.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"

namespace ocltune {

Finals::Finals(const Problem& problem, TrialHistory& history, WorkerPool& pool,
               Sanitizer& sanitizer, Settings settings)
    : problem_(problem),
      history_(history),
      pool_(pool),
      sanitizer_(sanitizer),
      settings_(std::move(settings)),
      race_ms_(std::clamp(0.06 * settings_.search_ms, 400.0,
                          std::clamp(settings_.left_ms / 2, 400.0, 15'000.0))) {}

bool Finals::has_rejected(const Config& config) const {
  return rejected_.contains(config) || history_.has_failed(config);
}

Request Finals::request(Request::Task task, std::vector<Config> configs) const {
  return {.task = task,
          .configs = std::move(configs),
          .default_config = settings_.default_config,
          .seed = finals_input_seed(settings_.seed)};
}

bool Finals::passes(const Reply& reply) {
  const Trial& trial = reply.trial;
  if (trial.status == Status::ok) return true;
  refuse_faulty_problem(problem_, settings_.default_config, reply);
  if (const Config& untuned = settings_.default_config; !has_rejected(untuned)) {
    refuse_to_blame_for_the_machine(pool_, trial, request(Request::Task::verify, {untuned}));
  }
  rejected_.insert(trial.config);
  if (history_.find(trial.config) != nullptr) history_.record(trial);
  return false;
}

void Finals::note_pass(const Reply& reply) {
  const Config& config = reply.trial.config;
  passed_[config] = reply;
  const Trial* known = history_.find(config);
  if (known == nullptr || known->status != Status::ok) return;
  if (problem_.traits.reports_metrics && !is_deterministic_) {
    is_deterministic_ = history_.objective().scores(config, reply.rounds.front()).front() ==
                        history_.objective().score(*known);
  }
  history_.mark_verified(config);
}

std::vector<Reply> Finals::check_all(const std::vector<Config>& configs) {
  for (const Config& config : configs) {
    // One that was rejected is back only if its worker proved an outlier, and it has since passed.
    rejected_.erase(config);
    pool_.submit(request(Request::Task::verify, {config}));
  }
  std::vector<Reply> replies;
  while (replies.size() < configs.size()) {
    std::optional<Reply> reply = pool_.next_reply();
    if (!reply) throw Cancelled();
    replies.push_back(std::move(*reply));
  }
  for (const Reply& reply : replies) {
    if (!rejected_.contains(reply.trial.config) && passes(reply)) note_pass(reply);
  }
  return replies;
}

void Finals::verify() {
  if (passed_.empty() && !members_) repeat_side_by_side();
  while (true) {
    std::vector<Config> leading = contenders();
    for (const Config& config : leading) {
      if (sanitizes_all_ || pool_.spare_cores() > 0) {
        sanitizer_.start(config, settings_.default_config);
      }
    }
    const auto passes_oclgrind = [&](const Config& config) {
      return passes(sanitizer_.check(config, settings_.default_config));
    };
    if (sanitizes_all_ && !std::ranges::all_of(leading, passes_oclgrind)) continue;
    std::vector<Config> unchecked = with_baselines(leading);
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

/// These checks take too long to be made for each contender.
bool Finals::check_winner(FinalsResult& result) {
  const Config& config = result.winner.value().config;
  sanitizer_.start(config, settings_.default_config);
  const auto shares = static_cast<double>(members_ ? members_->size() + confirmed_.size() : 1);
  const Reply confirmed =
      confirm_winner(pool_, problem_,
                     {config, settings_.default_config, finals_input_seed(settings_.seed),
                      std::min(ms_left(), 0.1 * settings_.search_ms) / shares});
  if (!passes(confirmed)) return false;
  const Reply simulated = sanitizer_.check(config, settings_.default_config);
  if (!passes(simulated)) {
    sanitizes_all_ = true;
    return false;
  }
  Reply& evidence = result.evidence;
  if (passed_.contains(config)) evidence = passed_.at(config);
  evidence.checked_sizes.insert(evidence.checked_sizes.end(), confirmed.checked_sizes.begin(),
                                confirmed.checked_sizes.end());
  evidence.failed_sizes = confirmed.failed_sizes;
  evidence.not_sanitized = simulated.not_sanitized;
  evidence.shared_findings = simulated.shared_findings;
  return true;
}

}  // namespace ocltune
