#include "ocltune/runtime/plan_executor.hpp"

#include <algorithm>

#include "ocltune/runtime/online/online_tuner.hpp"
#include "ocltune/runtime/status_error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_idle_plans = 256;
/// Idle plans keep at most this fraction of the device's memory.
constexpr std::size_t idle_memory_divisor = 8;

std::shared_ptr<const BoundPlan> default_of(const BoundPlan& plan) {
  try {
    return plan.with_default();
  } catch (const Error& error) {
    throw StatusError(OCLTUNE_NO_CONFIGURATION,
                      std::string("two of the buffers share memory, but ") + error.what());
  }
}

}  // namespace

void PlanExecutor::enqueue(const std::shared_ptr<const BoundPlan>& plan, cl_device_id device,
                           cl_command_queue queue, std::span<const ocltune_buffer> buffers,
                           cl_event* done, OnlineTuner* tuner) {
  if (plan->plan().launches.empty()) {
    throw StatusError(OCLTUNE_BAD_ARGUMENT,
                      "the plan has no launches, as a command or its own host code runs it");
  }
  if (queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE) != device) {
    throw StatusError(OCLTUNE_BAD_ARGUMENT,
                      "the plan was looked up for another device than the queue's");
  }
  const auto context = queue_info<cl_context>(queue, CL_QUEUE_CONTEXT);
  const std::vector<PassedBuffer> passed = match_buffers(*plan, context, buffers);
  // The winner was verified with distinct buffers only.
  if (share_memory(*plan, passed)) {
    if (const std::shared_ptr<const BoundPlan> untuned = default_of(*plan)) {
      return run(untuned, queue, match_buffers(*untuned, context, buffers), done);
    }
  } else if (tuner != nullptr) {
    return run(tuner->choose(plan, queue, passed), queue, passed, done);
  }
  run(plan, queue, passed, done);
}

void PlanExecutor::run(const std::shared_ptr<const BoundPlan>& plan, cl_command_queue queue,
                       std::span<const PassedBuffer> passed, cl_event* done) {
  PreparedPlans taken;
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(
      idle_, [&](const PreparedPlan& idle) { return idle.suits(*plan, queue, passed); });
  const bool is_new = found == idle_.end();
  if (!is_new) taken.splice(taken.begin(), idle_, found);
  lock.unlock();

  if (is_new) taken.emplace_front(plan, queue, passed, programs_);
  taken.front().run(passed, done);

  lock.lock();
  idle_.splice(idle_.begin(), taken);
  if (is_new) drop_least_used(plan->device());
}

void PlanExecutor::drop_least_used(const DeviceInfo& device) {
  const std::size_t most_bytes = device.limit("global_mem_size") / idle_memory_divisor;
  std::size_t bytes = 0;
  std::size_t count = 1;
  for (auto idle = std::next(idle_.begin()); idle != idle_.end(); ++idle) {
    bytes += idle->allocated_bytes();
    if (bytes <= most_bytes && ++count <= most_idle_plans) continue;
    idle_.erase(idle, idle_.end());
    return;
  }
}

}  // namespace ocltune
