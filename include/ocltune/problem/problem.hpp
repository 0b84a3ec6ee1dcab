#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// What a run does, for the roofline. Each may use parameters.
struct WorkCounts {
  std::optional<Expression> flops;
  std::optional<Expression> bytes;
  std::optional<Expression> local_bytes;
};

/// Something to tune. It travels whole to each worker.
struct Problem {
  /// The file or built-in name, for messages.
  std::string origin;
  Plan plan;
  /// OpenCL C, with its includes inlined.
  std::string source;
  /// Each is laid over `plan.sizes`.
  std::vector<Scope> check_sizes;
  WorkCounts counts;
  /// What to minimise in place of the time.
  std::optional<Expression> objective;

  /// The registered name of the workload that measures it.
  std::string workload;
  /// The workload's own settings and input data. Both are part of a trial's key.
  std::string description;
  std::map<std::string, std::string> files;

  /// Where the problem's commands run.
  std::string folder;
  bool needs_device = true;
  /// Nothing but the default configuration says what the right outputs are.
  bool default_is_reference = false;
  /// The programs and files in `folder` that commands need. They travel to launched workers.
  std::vector<std::string> folder_files;

  /// For a tuning that is given no budget. With both, the first that is spent ends it.
  std::optional<std::size_t> budget_trials;
  std::optional<double> budget_seconds;
  /// Why it has a space but no workload, as another tuner's CUDA problem does.
  std::string why_not_runnable;
};

/// The problem's space on a device. Throws Error, naming the problem, for a bad space or default.
Space open_space(const Problem& problem, const DeviceInfo& device);

}  // namespace ocltune
