#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/tuner/tuning/sanitizer.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"

namespace ocltune {

struct Finalist {
  Config config;
  std::vector<Measurement> runs;
  std::vector<double> scores;
  std::vector<Scope> checked_sizes;
  std::vector<SkippedCheck> skipped_checks;
};

/// Checks the best trials again, on new inputs, and times them in turns with the default and the
/// stored best. One that fails gets its true status in the history, and the next moves up.
class Finals {
 public:
  struct Settings {
    Config default_config;
    std::optional<Config> stored_best;
    std::uint64_t seed = 0;
    /// What is left of a time budget. With long runs it limits the finalists and the rounds.
    double left_ms = 0;
    /// What one race should take.
    double race_ms = 0;
  };

  /// `sanitizer` may be null.
  Finals(const Problem& problem, TrialHistory& history, WorkerPool& pool, Sanitizer* sanitizer,
         Settings settings);

  /// Until all that stand in the finals have passed. Throws Cancelled.
  void verify();
  /// Nothing if a finalist failed, or if the search had flattered them all and others move up;
  /// verify again then. Empty if nobody is left.
  std::optional<std::vector<Finalist>> race();

  bool has_rejected(const Config& config) const;

 private:
  /// One for the check, and three rounds.
  static constexpr double fewest_runs = 4;

  std::vector<std::pair<double, const Trial*>> standings() const;
  std::vector<Config> line_up() const;
  std::vector<Config> with_guests(std::vector<Config> configs) const;
  double round_ms(const std::vector<Config>& configs) const;
  double ms_left() const { return settings_.left_ms - clock_.elapsed_ms(); }
  std::vector<Reply> check_all(const std::vector<Config>& configs);
  void hold_heats();
  Reply time_in_turns(const std::vector<Config>& configs);
  bool are_others_ahead(const std::vector<Finalist>& finalists);
  void refuse_to_blame_for_the_machine(const Trial& trial);
  void judge(const Reply& reply);
  Request request(Request::Task task, std::vector<Config> configs) const;

  const Problem& problem_;
  TrialHistory& history_;
  WorkerPool& pool_;
  Sanitizer* sanitizer_;
  Settings settings_;
  Stopwatch clock_;
  /// Scores from a race, on the scale of the search's, which they replace in the line-up.
  std::map<Config, double> raced_scores_;
  int races_ = 0;
  /// Where heats were held, only those that ran in them can reach the race.
  std::map<Config, double> heat_scores_;
  std::map<Config, Reply> passed_;
  std::set<Config> rejected_;
  /// A command gave the very same result twice, so repeating it can tell nothing.
  std::optional<bool> is_deterministic_;
};

}  // namespace ocltune
