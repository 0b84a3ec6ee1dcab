#pragma once

#include <list>
#include <memory>
#include <mutex>

#include "ocltune/runtime/prepared_plan.hpp"

namespace ocltune {

class OnlineTuner;

/// Enqueues an application's plans, and keeps their programs and memory for later calls.
/// Thread-safe.
class PlanExecutor {
 public:
  /// `device` is the one that the plan was looked up for. `tuner` may be null. Throws StatusError
  /// or Error.
  void enqueue(const std::shared_ptr<const BoundPlan>& plan, cl_device_id device,
               cl_command_queue queue, std::span<const ocltune_buffer> buffers, cl_event* done,
               OnlineTuner* tuner);

 private:
  using PreparedPlans = std::list<PreparedPlan>;

  void run(const std::shared_ptr<const BoundPlan>& plan, cl_command_queue queue,
           std::span<const PassedBuffer> passed, cl_event* done);
  void drop_least_used(const DeviceInfo& device);

  ProgramCache programs_;
  std::mutex mutex_;
  /// The latest used comes first. A call takes its own out, so that no two threads share one.
  PreparedPlans idle_;
};

}  // namespace ocltune
