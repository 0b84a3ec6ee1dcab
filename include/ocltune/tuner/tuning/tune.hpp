#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/device/measurement.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/measure/pool/worker_report.hpp"
#include "ocltune/measure/pool/worker_time.hpp"
#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/store/store.hpp"
#include "ocltune/tuner/loop/search_loop.hpp"
#include "ocltune/tuner/tuning/deployment.hpp"
#include "ocltune/tuner/tuning/sweep.hpp"

namespace ocltune {

struct Progress {
  enum class Phase { starting, searching, finals };
  Phase phase;
  const DeviceInfo& device;
  /// The caller's, or the one chosen in its place.
  const Budget& budget;
  /// How many trials there will be, where that is known.
  std::optional<std::size_t> planned;
  /// Reused ones included.
  const std::vector<Trial>& trials;
  /// The trial that has just finished, and the best verified one. Either may be null.
  const Trial* latest;
  const Trial* best;
  double elapsed_ms;
};

struct TuneSettings {
  PoolSettings pool;
  std::filesystem::path store = default_store_path();
  /// With neither part set, `exhaustive` tries everything, and others go on until more trials
  /// are unlikely to gain 1 %.
  Budget budget;
  /// Trials between refits of the model. With 0, batches grow with the trials.
  std::size_t batch = 0;
  std::string strategy = "model";
  /// Your own strategy, in place of the named one.
  std::function<std::unique_ptr<Strategy>(const Space&, const SearchSettings&)> make_strategy;
  std::uint64_t seed = 0;
  /// Whether candidates far behind the best end as `too_slow`.
  bool cut_short = true;
  /// Measures again the stored trials that failed, as after mending the machine.
  bool retry_failed = false;
  /// Whether Oclgrind checks the winner, where it is installed.
  bool sanitize = true;
  std::function<void(const Progress&)> on_progress;
  /// Asked after each trial; true ends the search, and goes on to the finals.
  std::function<bool(const std::vector<Trial>&)> is_enough;
  /// Looks for one configuration for all the devices, whose scores are then the objectives.
  bool portable = false;

  /// For a problem with `shapes`: how many configurations the rule may use, the default included.
  std::size_t most_configs = usual_most_configs;
  /// For the same: gives the problem at other sizes, or throws Error where it has none. Only its
  /// sizes and check sizes are taken. Unset: the sizes are replaced.
  std::function<Problem(const Scope&)> problem_at;
};

enum class TuneEnd {
  budget_spent,
  space_exhausted,
  enough,
  one_cause,
  interrupted,
  device_lost,
  /// The problem has a mistake on this kind of device, though not on every other.
  refused,
};

struct TuneResult {
  DeviceInfo device;
  Budget budget;
  TuneEnd end = TuneEnd::budget_spent;
  /// For `one_cause`, `device_lost` and `refused`.
  std::string cause;
  std::vector<Trial> trials;
  /// With its time from the finals, if it got there. Unset if the search ended before it.
  std::optional<Trial> default_trial;

  /// Unset where no configuration is valid.
  std::optional<BestEntry> best;
  /// What the store holds in place of `best`, where the two could not be timed against each other.
  std::optional<Config> stored_best_kept;
  Scope best_metrics;
  std::vector<LaunchTime> best_launches;
  /// Finalists that the winner did not beat for certain.
  std::vector<Config> tied;
  std::vector<SkippedCheck> skipped_checks;
  /// What Oclgrind found in the winner and in the reference alike.
  std::vector<std::string> shared_findings;

  /// For a problem such as CLBlast's, whose winners applications do not use as they are.
  std::optional<Deployment> deployment;
  double search_ms = 0;
  double finals_ms = 0;
  WorkerTime worker_time;
  /// With a launcher, each worker; with several devices of this host, each of this kind.
  std::vector<WorkerReport> workers;
  /// Where the workers had several kinds of device, each further kind's own result.
  std::vector<TuneResult> other_kinds;
  /// Members that were left off `best->front`, as the budget had no time to verify them.
  std::size_t unverified_members = 0;
  /// For a problem with `shapes`. `best` is then that of the weightiest shape, and `trials` are
  /// those of all shapes, without the default's.
  std::optional<SweepResult> sweep;
};

/// Settings that reach the device on which `result` was measured, for further work on it.
TuneSettings on_device_of(const TuneResult& result, TuneSettings settings);

/// Searches, re-checks and re-times the finalists, and stores every trial and the winner.
/// Each kind of device among the workers gets its own search, budget and winner.
/// The program's `main` must have called serve_if_worker. Throws Error for a mistake in the
/// problem.
TuneResult tune(const Problem& problem, const TuneSettings& settings);

}  // namespace ocltune
