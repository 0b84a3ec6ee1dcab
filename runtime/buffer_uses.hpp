#pragma once

#include <functional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// Calls `visit` with each step, also inside loops, unless its `when` is false for all of a run.
void for_each_chosen_step(std::span<const Step> steps, const Scope& scope,
                          const std::function<void(const Step&)>& visit);

/// The buffers that those steps pass, read, clear or swap.
std::set<std::string> buffers_used(std::span<const Step> steps, const Scope& scope);

/// Whether a buffer's fill only stands in for an application's data.
bool has_sample_data(const PlanBuffer& buffer, const Scope& scope);

struct NeededSetup {
  /// Positions in the plan's setup, in order.
  std::vector<std::size_t> positions;
  /// What those steps and the launches use.
  std::set<std::string> buffers;
};

/// The part of the setup that the launches depend on. `prepares` says whether the step at a
/// position counts for one of the buffers that it uses.
NeededSetup needed_setup(const Plan& plan, const Scope& scope,
                         const std::function<bool(std::size_t, const std::string&)>& prepares);

}  // namespace ocltune
