#pragma once

#include <memory>
#include <optional>

#include "ocltune/runtime/online/default_results.hpp"

namespace ocltune {

/// A candidate's result beside the leader's.
struct TrialOutcome {
  /// Empty if it was right.
  std::string failure;
  /// The leader's time over the candidate's.
  double lead = 0;
  /// It is clearly faster, and has passed a leader's checks.
  bool takes_lead = false;
};

/// Tries configurations on copies of the buffers of one call. It throws Error where the default,
/// the device or the memory lets nothing be tried; a bad candidate is a value.
class CallTrial {
 public:
  using PlanPointer = std::shared_ptr<const BoundPlan>;

  /// Waits for the application's `queue`, and runs the default on a queue of its own.
  CallTrial(PlanPointer default_plan, cl_command_queue queue, std::span<const PassedBuffer> passed,
            ProgramCache& programs);

  /// Whether the call's data, or else the problem's own, can show a wrong result.
  bool can_check();
  /// Throws Error if the default differs from itself.
  void require_steady_default();
  /// Makes it the one to beat in place of the default, unless it fails on this call's data.
  std::optional<std::string> set_leader(const PlanPointer& leader);
  TrialOutcome run(const PlanPointer& candidate);

 private:
  DefaultResults* sample();
  std::optional<std::string> start(std::optional<CopyRun>& run, const PlanPointer& plan);
  double race(CopyRun& candidate);
  std::optional<std::string> fault_as_leader(CopyRun& candidate);

  PlanPointer default_plan_;
  ProgramCache& programs_;
  Owned<cl_command_queue> queue_;
  std::optional<CopyRun> default_;
  std::optional<DefaultResults> real_;
  std::optional<DefaultResults> sample_;
  std::optional<CopyRun> leader_;
};

}  // namespace ocltune
