#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ocltune/ocltune.h"
#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/problem_choice.hpp"

namespace ocltune {

struct BoundBuffer {
  const PlanBuffer& spec;
  Region region;
  std::size_t bytes;
};

/// A plan with a configuration and sizes put in, and the memory that its C form points to.
/// Threads may share one.
class BoundPlan {
 public:
  /// `problem` may be null for a plan whose default and problem nobody asks for.
  BoundPlan(Plan plan, DeviceInfo device, const Choice& choice,
            std::shared_ptr<const std::string> source,
            std::shared_ptr<const ChosenProblem> problem);
  BoundPlan(const BoundPlan&) = delete;
  BoundPlan& operator=(const BoundPlan&) = delete;

  const ocltune_plan& view() const { return view_; }
  const Plan& plan() const { return plan_; }
  const DeviceInfo& device() const { return device_; }
  const Scope& scope() const { return scope_; }
  const std::shared_ptr<const std::string>& source() const { return source_; }
  const ChosenProblem& problem() const { return *problem_; }
  /// In the plan's order.
  const std::vector<BoundBuffer>& buffers() const { return buffers_; }

  /// The same plan in its default configuration; null if this is it. Throws Error if that cannot be
  /// offered.
  std::shared_ptr<const BoundPlan> with_default() const;

 private:
  const char* keep(std::string text);
  void add_value(const std::string& name, const Value& value);
  ocltune_argument argument_view(const BoundArgument& bound);
  void add_launch(const Launch& launch, const std::string& repeat_while);

  Plan plan_;
  DeviceInfo device_;
  Scope scope_;
  std::shared_ptr<const std::string> source_;
  std::vector<BoundBuffer> buffers_;

  std::shared_ptr<const ChosenProblem> problem_;
  mutable std::mutex default_mutex_;
  mutable std::shared_ptr<const BoundPlan> default_;

  // A deque leaves its elements in place as it grows.
  std::deque<std::string> texts_;
  std::deque<std::vector<std::size_t>> ranges_;
  std::deque<std::vector<ocltune_argument>> arguments_;
  std::vector<ocltune_value> values_;
  std::vector<ocltune_launch> launches_;
  std::vector<ocltune_scratch> scratch_;
  ocltune_plan view_{};
};

}  // namespace ocltune
