#pragma once

#include "ocltune/runtime/json_object.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// The keys that a plan shares with a problem file: name, options, sizes, parameters, defines,
/// constraints, default and launches.
std::vector<std::string> plan_keys();
Plan read_plan(const JsonObject& file);

Step read_step(const Json& json, const std::string& place);
Scope read_sizes(const Json& json, const std::string& place);

/// Those keys in the problem file's syntax, then the plan's other members.
void to_json(Json& json, const Plan& plan);
void from_json(const Json& json, Plan& plan);

}  // namespace ocltune
