#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/functions.hpp"
#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"
#include "ocltune/space/shape.hpp"

namespace ocltune {

/// What a run does, for the roofline. Each may use parameters.
struct WorkCounts {
  std::optional<Expression> flops;
  std::optional<Expression> bytes;
  std::optional<Expression> local_bytes;
};

/// What a workload needs and gives. The defaults are those of OpenCL kernels.
struct WorkloadTraits {
  /// It runs on an OpenCL device, on which workers take turns.
  bool uses_device = true;
  /// It reports metrics of its own, so its time need not be how long it ran, and may never vary.
  bool reports_metrics = false;
  /// It starts other programs, which must end with the worker.
  bool starts_programs = false;
  /// An application builds `source` with the winner's options.
  bool has_build_options = true;

  bool operator==(const WorkloadTraits&) const = default;
};

/// Those of a command, or of a function on the host.
constexpr WorkloadTraits host_traits{.uses_device = false,
                                     .reports_metrics = true,
                                     .starts_programs = true,
                                     .has_build_options = false};

/// Gives each trial of the search the same number of runs, as Kernel Tuner does. The trial's time
/// is their mean, and its metric "runs_ms" lists them.
struct FixedRuns {
  std::size_t count = 0;
  /// A configuration with a wrong result has its runs too, though it cannot win.
  bool even_if_wrong = false;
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
  /// With any, a tuning looks for the Pareto front of `objective` and these.
  std::vector<Expression> further_objectives;
  /// Limits on metrics. A configuration that breaks one cannot win.
  std::vector<Expression> requirements;

  /// The registered name of the workload that measures it.
  std::string workload;
  /// The workload's own settings and input data. Both are part of a trial's key.
  std::string description;
  NamedBytes files;

  /// Hashes of what else takes part in a trial: programs, and the files under `depends`.
  std::string fingerprints;
  /// The hashes, by path, of the headers that the compiler reads itself, as they are not inlined.
  std::map<std::string, std::string> headers;
  /// The hashes, by name, of further programs that its commands start.
  std::map<std::string, std::string> programs;
  /// The absolute path of its problem file. Empty for one that is built in, or built by a program.
  std::string file;
  /// Where the problem's commands run.
  std::string folder;
  WorkloadTraits traits;
  /// Nothing but the default configuration says what the right outputs are.
  bool default_is_reference = false;
  /// False under --no-check, or where no element of any output is compared.
  bool outputs_checked = true;
  /// It consists of buffers and launches, so its winner is also tried at derived sizes.
  bool derives_sizes = false;
  /// Its file asks for generated variants, which with_variants() has not added yet.
  bool wants_variants = false;
  /// The programs and files in `folder` that commands need. They travel to launched workers.
  std::vector<std::string> folder_files;

  /// For a tuning that is given no budget. With both, the first that is spent ends it.
  std::optional<std::size_t> budget_trials;
  std::optional<double> budget_seconds;
  /// Why it has a space but no workload, as another tuner's CUDA problem does.
  std::string why_not_runnable;

  Functions functions;
  std::optional<FixedRuns> fixed_runs;
  /// A kernel's metrics to measure, beside those that are minimised or limited.
  std::vector<std::string> metrics;
  /// The device's caches are emptied before each run.
  bool cold_cache = false;
  /// The only points to try, where no expression can state the constraints. Workers do not get it.
  std::shared_ptr<const PointList> points;
  /// If there are any, tune() sweeps them, each laid over `plan.sizes`. Workers do not get them.
  std::vector<Shape> shapes;
};

/// Compares no outputs, as --no-check does. Trials and bests are then marked, and kept apart.
inline void leave_unchecked(Problem& problem) {
  problem.outputs_checked = false;
  problem.default_is_reference = false;
}

/// The problem's space on a device. Throws Error, naming the problem, for a bad space or default.
Space open_space(const Problem& problem, const DeviceInfo& device);

}  // namespace ocltune
