#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

Json argument_json(const Argument& argument) {
  if (argument.kind == Argument::Kind::buffer) return argument.name;
  Json json;
  if (argument.kind == Argument::Kind::bytes) {
    json["bytes"] = argument.name;
  } else {
    const std::string key = argument.kind == Argument::Kind::local ? "local" : argument.type.name();
    json[key] = argument.values.size() == 1 ? Json(argument.values.front()) : Json(argument.values);
  }
  return json;
}

Json steps_json(const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json& json = list.emplace_back();
    if (step.when) json["when"] = *step.when;
    if (step.is_loop()) {
      if (!step.variable.empty()) json["for"] = step.variable;
      if (step.passes) json["in"] = *step.passes;
      if (!step.while_flag.empty()) json["while"] = step.while_flag;
      json["launches"] = steps_json(step.body);
      if (!step.swaps.empty()) json["swap"] = step.swaps;
      continue;
    }
    json["kernel"] = step.kernel;
    for (const Argument& argument : step.args) json["args"].push_back(argument_json(argument));
    json["global"] = step.global;
    if (!step.local.empty()) json["local"] = step.local;
    if (!step.options.empty()) json["options"] = step.options;
  }
  return list;
}

}  // namespace

void to_json(Json& json, const Plan& plan) {
  json["name"] = plan.name;
  json["options"] = plan.options;
  json["sizes"] = plan.sizes;
  json["parameters"] = Json::object();
  for (const ParameterSpec& parameter : plan.space.parameters) {
    Json& entry = json["parameters"][parameter.name];
    (parameter.when ? entry["values"] : entry) = parameter.values.text();
    if (parameter.when) entry["when"] = *parameter.when;
  }
  json["defines"] = Json::object();
  for (const Define& define : plan.space.defines) json["defines"][define.name] = define.value;
  json["constraints"] = plan.space.constraints;
  if (plan.stated_default) json["default"] = *plan.stated_default;
  json["launches"] = steps_json(plan.launches);
  json["launch_only"] = plan.launch_only;
  if (!plan.unroll_factors.empty()) json["unroll_factors"] = plan.unroll_factors;
  json["scratch_counts"] = plan.scratch_counts;
}

}  // namespace ocltune
