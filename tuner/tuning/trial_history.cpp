#include "ocltune/tuner/tuning/trial_history.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/measure/worker/timing_rules.hpp"

namespace ocltune {
namespace {

bool is_failure(Status status) { return status != Status::ok && status != Status::too_slow; }

}  // namespace

bool is_in_space(const Space& space, const Config& config) {
  const std::optional<Point> point = space.point(config);
  return point && space.contains(*point);
}

TrialHistory::TrialHistory(const Problem& problem, const Space& space, Store& store,
                           WorkerPool& pool, bool retry_failed)
    : problem_(problem),
      store_(store),
      pool_(pool),
      study_(study_of(problem, pool.device())),
      objective_(problem, constants_of(problem.plan.sizes, pool.device())) {
  const Config stated =
      default_config(problem.plan, space, constants_of(problem.plan.sizes, pool.device()));
  std::vector<Trial> stored = store.trials(study_);
  std::erase_if(stored, [&](const Trial& trial) {
    return trial.config != stated && !is_in_space(space, trial.config);
  });
  const bool any_worked = std::ranges::count(stored, Status::ok, &Trial::status) > 0;
  for (Trial& trial : stored) {
    const bool check_was_dropped =
        trial.failed_sizes && std::ranges::count(problem.check_sizes, *trial.failed_sizes) == 0;
    const bool is_doubted = retry_failed || (!any_worked && trial.status != Status::timeout);
    if (check_was_dropped || (is_doubted && is_failure(trial.status))) continue;
    positions_[trial.config] = trials_.size();
    trials_.push_back(std::move(trial));
  }
  objective_.require_metrics(trials_);
  review();
}

const Trial* TrialHistory::find(const Config& config) const {
  const auto found = positions_.find(config);
  return found == positions_.end() ? nullptr : &trials_[found->second];
}

bool TrialHistory::has_failed(const Config& config) const {
  const Trial* trial = find(config);
  return trial != nullptr && is_failure(trial->status);
}

double TrialHistory::run_ms(const Trial& trial) const {
  // What a command prints need not be how long it runs.
  return problem_.traits.reports_metrics ? trial.cost_ms : trial.time_ms.value_or(0);
}

const Trial* TrialHistory::best() const { return best_ ? &trials_[*best_] : nullptr; }

std::vector<std::pair<double, const Trial*>> TrialHistory::ranking() const {
  std::vector<std::pair<double, const Trial*>> ranked;
  for (const Trial& trial : trials_) {
    if (trial.status != Status::ok) continue;
    const double score = objective_.score(trial);
    if (std::isfinite(score)) ranked.emplace_back(score, &trial);
  }
  std::ranges::sort(ranked);
  return ranked;
}

void TrialHistory::record(const Trial& trial) {
  store_.record(study_, trial);
  if (!has_success_) objective_.require_metrics({&trial, 1});
  doubted_.erase(trial.config);
  const auto [position, is_new] = positions_.try_emplace(trial.config, trials_.size());
  if (is_new) {
    trials_.push_back(trial);
    note(position->second);
  } else {
    trials_[position->second] = trial;
    review();
  }
}

void TrialHistory::mark_verified(const Config& config) {
  Trial verified = *find(config);
  if (verified.verified || doubted_.contains(config)) return;
  verified.verified = true;
  record(verified);
}

std::vector<Config> TrialHistory::withdraw_doubted() {
  std::vector<Config> configs;
  for (Config& config : pool_.take_doubted()) {
    if (find(config) == nullptr || !doubted_.insert(config).second) continue;
    store_.remove_trial(study_, config);
    configs.push_back(std::move(config));
  }
  if (!configs.empty()) review();
  return configs;
}

void TrialHistory::note(std::size_t index) {
  const Trial& trial = trials_[index];
  if (trial.status != Status::ok) return;
  has_success_ = true;
  slowest_ms_ = std::max(slowest_ms_, run_ms(trial));
  const double score = objective_.score(trial);
  if (trial.verified && !is_doubted(trial.config) && std::isfinite(score) &&
      (!best_ || score < *best_score_)) {
    best_ = index;
    best_score_ = score;
  }
  pool_.set_best_score(best_score_);
  pool_.deadlines().set_pace(best_ ? best()->time_ms : std::nullopt, slowest_ms_);
}

void TrialHistory::review() {
  has_success_ = false;
  best_.reset();
  best_score_.reset();
  pool_.set_best_score(std::nullopt);
  pool_.deadlines().set_pace(std::nullopt, 0);
  for (std::size_t index = 0; index < trials_.size(); ++index) note(index);
}

std::vector<Config> TrialHistory::due_again(bool cut_short) const {
  std::vector<Config> due(doubted_.begin(), doubted_.end());
  // The limits are not known until a leader has passed the check sizes.
  if (has_success_ && !best_) return due;
  for (const Trial& trial : trials_) {
    if (doubted_.contains(trial.config)) continue;
    const bool limit_rose = trial.status == Status::too_slow &&
                            !(cut_short && is_too_slow(trial.bound_ms.value_or(0),
                                                       objective_.score(trial), best_score_));
    if (limit_rose ||
        (trial.status == Status::timeout && pool_.deadlines().would_wait_longer(trial))) {
      due.push_back(trial.config);
    }
  }
  return due;
}

}  // namespace ocltune
