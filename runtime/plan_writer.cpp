#include "ocltune/runtime/argument_json.hpp"
#include "ocltune/runtime/buffer_json.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

Json steps_json(const std::vector<Step>& steps) {
  Json list = Json::array();
  for (const Step& step : steps) {
    Json& json = list.emplace_back();
    if (step.when) json["when"] = *step.when;
    if (step.is_read()) {
      json["read"] = step.read;
      json["as"] = step.variable;
      if (step.index) json["index"] = *step.index;
      continue;
    }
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
    if (!step.offset.empty()) json["offset"] = step.offset;
    if (!step.options.empty()) json["options"] = step.options;
  }
  return list;
}

Json captured_json(const CapturedLaunch& captured) {
  return {{"programs", captured.programs}, {"unedited", captured.unedited},
          {"layout", captured.layout},     {"launch", steps_json({captured.launch}).front()},
          {"between", captured.between},   {"exact", captured.exact},
          {"extents", captured.extents},   {"macros", captured.macros},
          {"source", captured.source}};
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
  if (plan.captured) json["captured"] = captured_json(*plan.captured);
  if (!plan.describes_buffers) {
    json["scratch_counts"] = scratch_counts(plan);
    return;
  }
  for (const PlanBuffer& buffer : plan.buffers) json["buffers"][buffer.name] = buffer_json(buffer);
  if (!plan.setup.empty()) json["setup"] = steps_json(plan.setup);
  if (const auto& source = plan.generated) {
    json["generated"] = {{"original_hash", source->original_hash},
                         {"text", source->text},
                         {"original_id", source->original_id}};
  }
  if (!plan.tuned_setup.empty()) json["tuned_setup"] = plan.tuned_setup;
  for (const auto& [name, bytes] : plan.argument_files) {
    json["argument_files"][name] = byte_list(bytes);
  }
}

}  // namespace ocltune
