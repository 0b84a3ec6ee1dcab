#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/tuner/tuning/sanitizer.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"

namespace ocltune {

/// A configuration's runs in one race, round by round.
struct Finalist {
  Config config;
  std::vector<Measurement> runs;
  std::vector<double> scores;
  /// Its median time and metrics, or those of the search where it had too few runs.
  Trial typical;
};

struct FinalsResult {
  /// Unset if no configuration is left.
  std::optional<Finalist> winner;
  /// Unset if the default failed.
  std::optional<Finalist> default_config;
  /// Unset where the rounds are too few for an interval, or the scores have no ratio.
  std::optional<Speedup> speedup;
  /// Those that the winner did not beat for certain.
  std::vector<Config> tied;
  /// What the winner's checks showed.
  Reply evidence;
};

/// Chooses the winner. The best trials, called contenders, are checked again on new inputs, and one
/// race picks their leader. A second race times the leader against the baselines, which are the
/// default and the stored best. A configuration that fails gets its true status in the history,
/// and the next moves up.
/// finals.cpp has the checks, finals_line_up.cpp picks the contenders, and finals_races.cpp times.
/// finals_front.cpp does the same for the members of a front.
class Finals {
 public:
  struct Settings {
    Config default_config;
    std::optional<Config> stored_best;
    std::uint64_t seed = 0;
    /// What is left of a time budget. With long runs it limits the contenders and the rounds.
    double left_ms = 0;
    double search_ms = 0;
  };

  Finals(const Problem& problem, TrialHistory& history, WorkerPool& pool, Sanitizer& sanitizer,
         Settings settings);

  /// Goes on until all contenders and baselines have passed. These two throw Cancelled.
  void verify();
  /// Nothing if a configuration failed, or if the search had flattered the contenders and others
  /// move up; verify again then.
  std::optional<FinalsResult> decide();

  /// In place of those two, for a front: gives each member every check of a winner. False if one
  /// of them fails.
  bool confirm(const std::vector<Config>& members);
  /// Times confirmed members and the default in one race, and gives each as a winner. Nothing if
  /// one fails, or proves to break a requirement.
  std::optional<std::vector<FinalsResult>> time_members(const std::vector<Config>& members);

  bool has_rejected(const Config& config) const;
  /// It met the requirements in the search, but not when it was measured again.
  bool broke_requirement(const Config& config) const { return beyond_limits_.contains(config); }
  double ms_left() const { return settings_.left_ms - clock_.elapsed_ms(); }

 private:
  using Race = std::vector<Finalist>;

  /// What a race needs to put its configurations in order.
  static constexpr std::size_t rounds_for_order = 3;
  static constexpr std::size_t most_comparison_rounds = 60;
  /// One for the check, and those rounds.
  static constexpr double fewest_runs = 1 + rounds_for_order;

  Request request(Request::Task task, std::vector<Config> configs) const;
  std::vector<Reply> check_all(const std::vector<Config>& configs);
  void note_pass(const Reply& reply);
  /// Rejects the reply's configuration if it has failed.
  bool passes(const Reply& reply);
  bool check_winner(FinalsResult& result);

  std::vector<std::pair<double, const Trial*>> ranking() const;
  std::vector<Config> contenders() const;
  std::vector<Config> with_baselines(const std::vector<Config>& configs) const;
  void repeat_side_by_side();
  bool are_others_ahead(const Race& choice, const Race& comparison);

  double round_ms(const std::vector<Config>& configs) const;
  std::size_t rounds_within(double time_ms, const std::vector<Config>& configs) const;
  /// These give nothing if a configuration failed.
  std::optional<Race> race(const Request& timing);
  std::optional<Race> race_contenders();
  std::optional<Race> race_baselines(const std::vector<Config>& configs);
  FinalsResult result_of(const Race& comparison) const;
  void add_speedup(const Race& comparison, FinalsResult& result) const;
  Trial typical_trial(const Config& config, const std::vector<Measurement>& runs) const;
  bool may_win(const Finalist& finalist) const;
  /// Takes those that do not from the ranking.
  bool meet_requirements(std::span<const Finalist> finalists);

  const Problem& problem_;
  TrialHistory& history_;
  WorkerPool& pool_;
  Sanitizer& sanitizer_;
  Settings settings_;
  Stopwatch clock_{pool_.clock()};
  /// What the two races should take together.
  double race_ms_;
  int attempts_ = 0;
  /// Scores from a race, on the scale of the search's, which they replace in the ranking.
  std::map<Config, double> raced_scores_;
  /// Where checks were repeated side by side, only those configurations can be contenders.
  std::map<Config, double> repeated_scores_;
  std::map<Config, Reply> passed_;
  std::set<Config> rejected_;
  std::set<Config> beyond_limits_;
  /// The members of a front that are being confirmed, which are then the contenders.
  std::optional<std::vector<Config>> members_;
  /// The evidence of those that have been.
  std::map<Config, Reply> confirmed_;
  /// Oclgrind has rejected a winner, so contenders are simulated before time goes into their race.
  bool sanitizes_all_ = false;
  /// A command gave the very same result twice, so repeating it can tell nothing.
  std::optional<bool> is_deterministic_;
};

}  // namespace ocltune
