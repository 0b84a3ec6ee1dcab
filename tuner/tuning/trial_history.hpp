#pragma once

#include <map>
#include <set>
#include <vector>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

bool is_in_space(const Space& space, const Config& config);

/// The trials of one tuning run, kept in step with the store and with the pool's limits.
class TrialHistory {
 public:
  /// Takes over the stored trials that lie in the space, or are the stated default.
  /// Where none of them worked, the machine may have been at fault, and only timeouts are kept.
  TrialHistory(const Problem& problem, const Space& space, Store& store, WorkerPool& pool,
               bool retry_failed);

  const Study& study() const { return study_; }
  const Objective& objective() const { return objective_; }
  const std::vector<Trial>& trials() const { return trials_; }
  const Trial* find(const Config& config) const;
  /// Being too slow is no failure.
  bool has_failed(const Config& config) const;
  bool has_success() const { return has_success_; }
  /// How long one more run of an `ok` trial would take.
  double run_ms(const Trial& trial) const;
  /// Of those that passed the check sizes, and meet the requirements.
  const Trial* best() const;
  /// The `ok` trials that have a score and meet the requirements, the best first.
  std::vector<std::pair<double, const Trial*>> ranking() const;

  /// Commits it, in place of any earlier trial of its configuration.
  void record(const Trial& measured);
  void mark_verified(const Config& config);
  /// Takes the trials of workers that have proved out of line from the store, and names them.
  /// They stay in the history until they are measured again.
  std::vector<Config> withdraw_doubted();
  bool is_doubted(const Config& config) const { return doubted_.contains(config); }
  /// Those, trials that were cut short under a limit which has since risen, and the winner of an
  /// earlier version of the problem if it has not been tried in this one.
  std::vector<Config> due_again(bool cut_short) const;
  /// All that is known to fail in the problem, at any sizes and on any device.
  std::vector<KnownFailure> known_failures() const { return store_.failures(study_.problem); }

 private:
  /// Notes the faults that other tunings and checks found at these sizes or the check sizes.
  void find_faults(const std::set<Config>& retried, bool retry_failed);
  /// A fault may show only now and then, so a trial that passes does not disprove one.
  Trial with_known_fault(Trial trial) const;
  void withdraw_failures(const Trial& trial);
  void note(std::size_t index);
  void review();

  const Problem& problem_;
  Store& store_;
  WorkerPool& pool_;
  Study study_;
  Objective objective_;
  std::vector<Trial> trials_;
  std::map<Config, std::size_t> positions_;
  std::set<Config> doubted_;
  /// The trials that known faults stand for.
  std::map<Config, Trial> faults_;
  /// Those for which the store lists a failure that a passing trial would disprove.
  std::set<Config> listed_as_failed_;
  std::optional<Config> stale_winner_;
  std::optional<std::size_t> best_;
  std::optional<double> best_score_;
  bool has_success_ = false;
  /// Each run of a race takes a meter's window, or a build.
  bool runs_are_dear_ = false;
  double slowest_ms_ = 0;
};

}  // namespace ocltune
