#pragma once

#include <map>
#include <optional>
#include <set>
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

  bool has_rejected(const Config& config) const;

 private:
  using Race = std::vector<Finalist>;

  /// What a race needs to put its configurations in order.
  static constexpr std::size_t rounds_for_order = 3;
  /// One for the check, and those rounds.
  static constexpr double fewest_runs = 1 + rounds_for_order;

  /// The search uses seed 0; any that is no multiple of four gives other poison too.
  std::uint64_t input_seed() const { return 4 * settings_.seed + 1; }
  Request request(Request::Task task, std::vector<Config> configs) const;
  std::vector<Reply> check_all(const std::vector<Config>& configs);
  void note_pass(const Reply& reply);
  /// Rejects the reply's configuration if it has failed.
  bool passes(const Reply& reply);
  void refuse_to_blame_for_the_machine(const Trial& trial);
  bool check_winner(FinalsResult& result);

  std::vector<std::pair<double, const Trial*>> ranking() const;
  std::vector<Config> contenders() const;
  std::vector<Config> with_baselines(const std::vector<Config>& configs) const;
  void repeat_side_by_side();
  bool are_others_ahead(const Race& choice, const Race& comparison);

  double round_ms(const std::vector<Config>& configs) const;
  double ms_left() const { return settings_.left_ms - clock_.elapsed_ms(); }
  std::size_t rounds_within(double time_ms, const std::vector<Config>& configs) const;
  /// These give nothing if a configuration failed.
  std::optional<Race> race(const Request& timing);
  std::optional<Race> race_contenders();
  std::optional<Race> race_baselines(const std::vector<Config>& configs);
  FinalsResult result_of(const Race& comparison) const;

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
  /// Oclgrind has rejected a winner, so contenders are simulated before time goes into their race.
  bool sanitizes_all_ = false;
  /// A command gave the very same result twice, so repeating it can tell nothing.
  std::optional<bool> is_deterministic_;
};

}  // namespace ocltune
