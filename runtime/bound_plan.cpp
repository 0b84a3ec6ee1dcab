#include "ocltune/runtime/bound_plan.hpp"

#include <limits>

namespace ocltune {

static_assert(static_cast<int>(Match::default_config) == OCLTUNE_MATCH_DEFAULT);
static_assert(static_cast<int>(Argument::Kind::bytes) == OCLTUNE_ARGUMENT_BYTES);

BoundPlan::BoundPlan(const Plan& plan, const DeviceInfo& device, const Choice& choice) {
  const Scope scope = full_scope(plan.space, constants_of(plan.sizes, device), choice.config);
  view_.match = static_cast<ocltune_match>(choice.match);
  view_.description = keep(match_text(choice));
  view_.build_options = keep(build_options(plan, scope));
  for (const auto& [name, value] : choice.config) add_value(name, value);
  for (const Define& define : plan.space.defines) add_value(define.name, scope.at(define.name));
  for (const auto& [name, count] : scratch_counts(plan)) {
    scratch_.push_back({keep(name), evaluate_count(count, scope)});
  }

  std::vector<const char*> flags = {nullptr};
  walk_launches(plan.launches, scope,
                {.launch = [&](const Launch& launch) { add_launch(launch, flags.back()); },
                 .clear = [&](const std::string& flag) { flags.push_back(keep(flag)); },
                 .is_set =
                     [&](const std::string&) {
                       flags.pop_back();
                       return false;
                     }});

  view_.value_count = values_.size();
  view_.values = values_.data();
  view_.launch_count = launches_.size();
  view_.launches = launches_.data();
  view_.scratch_count = scratch_.size();
  view_.scratch = scratch_.data();
}

const char* BoundPlan::keep(std::string text) {
  return texts_.emplace_back(std::move(text)).c_str();
}

void BoundPlan::add_value(const std::string& name, const Value& value) {
  values_.push_back(
      {keep(name), keep(value.text()),
       value.is_number() ? value.number() : std::numeric_limits<double>::quiet_NaN()});
}

void BoundPlan::add_launch(const Launch& launch, const char* repeat_while) {
  std::vector<ocltune_argument>& arguments = arguments_.emplace_back();
  std::size_t local_bytes = 0;
  for (const BoundArgument& bound : launch.args) {
    const auto kind = static_cast<ocltune_argument_kind>(bound.declared.kind);
    arguments.push_back({kind, keep(bound.buffer.empty() ? bound.declared.name : bound.buffer),
                         bound.value.size() + bound.local_bytes,
                         kind == OCLTUNE_ARGUMENT_VALUE ? keep(bound.value) : nullptr});
    local_bytes += bound.local_bytes;
  }
  const std::string& own_options = launch.step.options;
  launches_.push_back(
      {.kernel = keep(launch.step.kernel),
       .build_options = own_options.empty() ? view_.build_options
                                            : keep(view_.build_options + (" " + own_options)),
       .dimensions = static_cast<cl_uint>(launch.global.size()),
       .global = ranges_.emplace_back(launch.global).data(),
       .local = launch.local.empty() ? nullptr : ranges_.emplace_back(launch.local).data(),
       .local_bytes = local_bytes,
       .argument_count = static_cast<cl_uint>(arguments.size()),
       .arguments = arguments.data(),
       .repeat_while = repeat_while});
}

}  // namespace ocltune
