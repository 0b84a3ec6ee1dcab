#pragma once

#include <set>
#include <string>
#include <vector>

#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

/// `changes` laid over `sizes`. Throws Error for a name that `sizes` lacks.
Scope with_sizes(Scope sizes, const Scope& changes);

/// Parameters, sizes, defines and the device's properties.
std::vector<std::string> visible_names(const Plan& plan);

/// The parameters, and the defines that depend on one.
std::set<std::string> tuned_names(const Plan& plan);

/// These throw Error, naming the key. They need no device.
void check_expression(const Expression& expression, const std::string& place,
                      const std::vector<std::string>& visible);
void check_names(const Problem& problem);
void check_kernel_description(const Plan& plan, const KernelDescription& description);

/// Fills `plan.launch_only` and `plan.tuned_setup`, and adds the defines of a kernel written for
/// Kernel Tuner. Throws Error if the source overrides a tuned value.
void link_to_source(Plan& plan, const std::string& source);

}  // namespace ocltune
