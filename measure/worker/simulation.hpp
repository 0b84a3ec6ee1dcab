#pragma once

#include <string>
#include <vector>

#include "ocltune/measure/worker/oclgrind_log.hpp"
#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

/// One run of one configuration under Oclgrind.
struct Simulation {
  Config config;
  Scope sizes;
  /// CPU time, so that a busy machine gets as far as an idle one.
  double limit_seconds = 0;
  /// Only the first and the last work-group of each launch are run.
  bool is_sampled = false;
  bool finds_races = true;
  bool finds_uninitialised = true;
  bool is_optimised = true;
};

struct SimulationResult {
  enum class End { finished, failed, sizes_refused, out_of_time };
  End end = End::finished;
  /// Those so far, whatever the end.
  std::vector<Finding> findings;
  /// Why it did not finish.
  std::string reason;
  /// Set if it finished, and launched just one kernel.
  std::string only_kernel;
};

/// Runs it in a child of this process, which must run under Oclgrind and must not have used OpenCL.
/// The context's session and sizes are left for this function to set.
SimulationResult simulate(const WorkloadType& type, const WorkloadContext& context,
                          const Simulation& simulation);

}  // namespace ocltune
