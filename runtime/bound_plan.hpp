#pragma once

#include <deque>
#include <string>
#include <vector>

#include "ocltune/ocltune.h"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/look_up.hpp"

namespace ocltune {

/// A plan with a configuration and sizes put in, and the memory that its C form points to.
class BoundPlan {
 public:
  BoundPlan(const Plan& plan, const DeviceInfo& device, const Choice& choice);
  BoundPlan(const BoundPlan&) = delete;
  BoundPlan& operator=(const BoundPlan&) = delete;

  const ocltune_plan& view() const { return view_; }

 private:
  const char* keep(std::string text);
  void add_value(const std::string& name, const Value& value);
  void add_launch(const Launch& launch, const char* repeat_while);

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
