#pragma once

#include <optional>
#include <string>

#include "ocltune/cli/problem_options.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

/// What every command that runs candidates has: --timeout and --build-timeout.
struct WorkerOptions {
  std::optional<std::string> timeout;
  std::optional<std::string> build_timeout;

  void declare(Arguments& arguments);
  /// From here on, Ctrl-C cancels; a second one ends the program.
  PoolSettings pool_settings(const ProblemOptions& problem) const;
};

/// What every command that may tune has besides: --budget, --strategy, --batch, --workers and
/// --sanitize.
struct SearchOptions {
  WorkerOptions worker;
  std::optional<std::string> budget;
  std::string strategy = "model";
  std::optional<std::size_t> batch;
  std::optional<std::size_t> workers;
  bool sanitize = true;
  bool retry_failed = false;

  void declare(Arguments& arguments);
  /// With progress on standard error.
  TuneSettings tune_settings(const ProblemOptions& problem) const;
};

/// --launcher and --worker-program.
struct LaunchOptions {
  std::optional<std::string> launcher;
  std::optional<std::string> worker_program;

  void declare(Arguments& arguments);
  void apply(PoolSettings& settings) const;
};

}  // namespace ocltune::cli
