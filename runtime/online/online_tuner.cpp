#include "ocltune/runtime/online/online_tuner.hpp"

namespace ocltune {
namespace {

/// A tuning that is dropped goes on from the cache.
constexpr std::size_t most_plans = 4096;

}  // namespace

bool OnlineTuner::is_needed(const BoundPlan& plan) {
  const ocltune_match match = plan.view().match;
  return match != OCLTUNE_MATCH_EXACT && match != OCLTUNE_MATCH_OTHER_SIZE;
}

OnlineTuner::PlanPointer OnlineTuner::choose(const PlanPointer& looked_up, cl_command_queue queue,
                                             std::span<const PassedBuffer> passed) {
  std::vector<bool> is_passed;
  for (const PassedBuffer& buffer : passed) is_passed.push_back(buffer.memory != nullptr);
  std::unique_lock lock(mutex_);
  if (plans_.size() >= most_plans && !plans_.contains(looked_up.get())) plans_.clear();
  Calls& calls = plans_[looked_up.get()];
  std::shared_ptr<CallTuning>& known = calls.tunings[is_passed];
  if (!known) known = std::make_shared<CallTuning>(looked_up, passed, cache_folder_);
  const std::shared_ptr<CallTuning> tuning = calls.latest = known;
  lock.unlock();
  return tuning->advance(queue, passed, programs_);
}

TuningState OnlineTuner::state(const BoundPlan& looked_up) {
  const std::lock_guard lock(mutex_);
  const auto found = plans_.find(&looked_up);
  if (found != plans_.end() && found->second.latest) return found->second.latest->state();
  return {.config = to_text(config_of(looked_up)), .description = "it starts with the first call"};
}

}  // namespace ocltune
