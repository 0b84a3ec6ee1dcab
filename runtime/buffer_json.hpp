#pragma once

#include "ocltune/runtime/json_object.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// The keys that a plan's buffer shares with a problem file's.
std::vector<std::string> plan_buffer_keys();
PlanBuffer read_plan_buffer(const std::string& name, const JsonObject& object);
Json buffer_json(const PlanBuffer& buffer);

Fill read_formula(const Json& json, const std::string& place);
/// An argument list, as `command` holds it.
std::vector<std::string> read_command(const JsonObject& object);

/// Throws Error unless the steps use the buffers as they can be used. One that a loop swaps or
/// clears becomes scratch, unless it is an output.
void link_buffers(const std::vector<Step>& steps, const std::string& place,
                  std::vector<PlanBuffer>& buffers);

}  // namespace ocltune
