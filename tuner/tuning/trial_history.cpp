#include "ocltune/tuner/tuning/trial_history.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/measure/worker/timing_rules.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune {
namespace {

bool is_failure(Status status) { return status != Status::ok && status != Status::too_slow; }

/// The winner at these sizes on this device before the problem was edited.
std::optional<Config> stale_winner(const Problem& problem, const Space& space,
                                   const DeviceInfo& device, Store& store) {
  const BestEntry current = blank_entry(problem, device);
  if (const auto stored = store.best_in_place_of(current); stored && !why_stale(*stored, current)) {
    return std::nullopt;
  }
  for (const BestEntry& entry : stored_bests(problem, store)) {
    const bool is_of_other_file =
        std::ranges::any_of(entry.problem_files,
                            [](const std::string& file) { return file.starts_with('/'); }) &&
        !entry.problem_files.contains(problem.file);
    if (!is_of_other_file && entry.plan.sizes == problem.plan.sizes &&
        entry.objective == current.objective && is_same_device(entry.device, device) &&
        why_stale(entry, current) && is_in_space(space, entry.config)) {
      return entry.config;
    }
  }
  return std::nullopt;
}

/// Version 1 believed a default that was the reference, even against most other configurations.
bool had_doubtful_reference(const Problem& problem, const Study& study,
                            const std::vector<Trial>& trials, Store& store) {
  const auto is_unclaimed = [&](const Study& stored) {
    return stored.key != study.key && is_same_study(stored, study);
  };
  return problem.default_is_reference &&
         2 * std::ranges::count(trials, Status::wrong_result, &Trial::status) >
             std::ssize(trials) &&
         std::ranges::any_of(store.version_1_studies(study.name), is_unclaimed);
}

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
  adopt_version_1_bests(problem, store);
  stale_winner_ = stale_winner(problem, space, pool.device(), store);
  std::vector<Trial> stored = store.trials(study_);
  const std::set<std::string> metrics = wanted_metrics(problem);
  runs_are_dear_ =
      metrics.contains("energy_j") || metrics.contains("power_w") || metrics.contains("compile_ms");
  std::erase_if(stored, [&](const Trial& trial) {
    return (trial.config != stated && !is_in_space(space, trial.config)) ||
           lacks_metrics(metrics, trial);
  });
  const bool any_worked = std::ranges::count(stored, Status::ok, &Trial::status) > 0;
  const bool doubts_all = retry_failed || had_doubtful_reference(problem, study_, stored, store);
  std::set<Config> retried;
  for (const Trial& trial : stored) {
    const bool check_was_dropped =
        trial.failed_sizes && std::ranges::count(problem.check_sizes, *trial.failed_sizes) == 0;
    const bool is_doubted = doubts_all || (!any_worked && trial.status != Status::timeout);
    if (check_was_dropped || (is_doubted && is_failure(trial.status))) retried.insert(trial.config);
  }
  find_faults(retried, retry_failed);
  for (Trial& trial : stored) {
    if (retried.contains(trial.config) ||
        (retry_failed && listed_as_failed_.contains(trial.config)))
      continue;
    positions_[trial.config] = trials_.size();
    trials_.push_back(with_known_fault(std::move(trial)));
  }
  objective_.require_metrics(trials_);
  review();
}

void TrialHistory::find_faults(const std::set<Config>& retried, bool retry_failed) {
  std::map<Scope, std::optional<Scope>> tried_sizes = {{study_.sizes, std::nullopt}};
  for (const Scope& changes : problem_.check_sizes) {
    tried_sizes.emplace(with_sizes(study_.sizes, changes), changes);
  }
  const auto is_here = [&](const KnownFailure& failure) {
    return tried_sizes.contains(failure.sizes) && failure.device.driver == study_.device.driver &&
           failure.device.identity() == study_.device.identity();
  };
  for (const KnownFailure& failure : known_failures()) {
    if (is_here(failure)) listed_as_failed_.insert(failure.config);
  }
  if (retry_failed || listed_as_failed_.empty()) return;
  for (const KnownFailure& failure : store_.failures(study_.problem, /*same_input=*/true)) {
    if (!is_here(failure) || !is_fault(failure) || failure.disqualified ||
        retried.contains(failure.config))
      continue;
    faults_[failure.config] = {
        .config = failure.config,
        .status = parse_status(failure.status),
        .detail = "found on " + failure.measured_at.substr(0, 10) +
                  " by another tuning or a check; --retry-failed tries it afresh",
        .failed_sizes = tried_sizes.at(failure.sizes),
        .sizes = study_.sizes};
  }
}

Trial TrialHistory::with_known_fault(Trial trial) const {
  const auto fault = faults_.find(trial.config);
  if (fault == faults_.end() || is_failure(trial.status)) return trial;
  Trial failed = fault->second;
  failed.cost_ms = trial.cost_ms;
  failed.reused = trial.reused;
  return failed;
}

void TrialHistory::withdraw_failures(const Trial& trial) {
  if (!problem_.outputs_checked || !listed_as_failed_.contains(trial.config) ||
      faults_.contains(trial.config))
    return;
  store_.remove_failures(study_, trial.config, study_.sizes);
  if (trial.verified || trial.failed_sizes) {
    for (const Scope& changes : problem_.check_sizes) {
      store_.remove_failures(study_, trial.config, with_sizes(study_.sizes, changes));
    }
  }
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
  return problem_.traits.reports_metrics || runs_are_dear_ ? trial.cost_ms
                                                           : trial.time_ms.value_or(0);
}

const Trial* TrialHistory::best() const { return best_ ? &trials_[*best_] : nullptr; }

std::vector<std::pair<double, const Trial*>> TrialHistory::ranking() const {
  std::vector<std::pair<double, const Trial*>> ranked;
  for (const Trial& trial : trials_) {
    if (trial.status != Status::ok) continue;
    const double score = objective_.score(trial);
    if (std::isfinite(score) && objective_.meets_requirements(trial))
      ranked.emplace_back(score, &trial);
  }
  std::ranges::sort(ranked);
  return ranked;
}

void TrialHistory::record(const Trial& measured) {
  store_.record(study_, measured);
  if (is_failure(measured.status)) {
    listed_as_failed_.insert(measured.config);
  } else {
    withdraw_failures(measured);
  }
  const Trial trial = with_known_fault(measured);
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
    withdraw_failures(*find(config));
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
      (!best_ || score < *best_score_) && objective_.meets_requirements(trial)) {
    best_ = index;
    best_score_ = score;
  }
  pool_.set_best_score(best_score_);
  std::optional<double> pace_ms = best_ ? best()->time_ms : std::nullopt;
  // A slow configuration may be the best in another objective.
  if (pace_ms && !problem_.further_objectives.empty()) pace_ms = slowest_ms_;
  pool_.deadlines().set_pace(pace_ms, slowest_ms_);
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
  if (stale_winner_ && find(*stale_winner_) == nullptr) due.push_back(*stale_winner_);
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
