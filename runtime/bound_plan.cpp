#include "ocltune/runtime/bound_plan.hpp"

#include <algorithm>
#include <limits>

#include "ocltune/runtime/buffer_uses.hpp"
#include "ocltune/runtime/launch_list.hpp"
#include "ocltune/runtime/stored_type.hpp"

namespace ocltune {
namespace {

static_assert(static_cast<int>(Match::default_config) == OCLTUNE_MATCH_DEFAULT);

/// A plan of version 1 names only its scratch buffers. Any other may be an output, of any size.
void add_undescribed_buffers(Plan& plan, const Scope& scope) {
  for (const std::string& name : buffers_used(plan.launches, scope)) {
    if (std::ranges::count(plan.buffers, name, &PlanBuffer::name) > 0) continue;
    plan.buffers.push_back({.name = name, .type = {Scalar::u8}, .output = true});
  }
}

}  // namespace

BoundPlan::BoundPlan(Plan plan, DeviceInfo device, const Choice& choice,
                     std::shared_ptr<const std::string> source,
                     std::shared_ptr<const ChosenProblem> problem)
    : plan_(std::move(plan)),
      device_(std::move(device)),
      scope_(full_scope(plan_.space, constants_of(plan_.sizes, device_), choice.config)),
      source_(std::move(source)),
      problem_(std::move(problem)) {
  view_.match = static_cast<ocltune_match>(choice.match);
  view_.description = keep(match_text(choice));
  view_.build_options = keep(build_options(plan_, scope_));
  for (const auto& [name, value] : choice.config) add_value(name, value);
  for (const Define& define : plan_.space.defines) add_value(define.name, scope_.at(define.name));
  for (const auto& [name, count] : scratch_counts(plan_)) {
    scratch_.push_back({keep(name), evaluate_count(count, scope_)});
  }
  if (!plan_.describes_buffers) add_undescribed_buffers(plan_, scope_);
  for (PlanBuffer& buffer : plan_.buffers) {
    buffer.type = stored_type(buffer, scope_);
    const Region region =
        at_place("buffers." + buffer.name, [&] { return region_of(buffer, scope_); });
    buffers_.push_back({buffer, region, bytes_of(buffer, region)});
  }

  const LaunchList list = list_launches(plan_, scope_);
  for (std::size_t index = 0; index < list.launches.size(); ++index) {
    add_launch(list.launches[index], list.repeat_while[index]);
  }
  if (!list.needs_enqueue.empty()) {
    view_.needs_enqueue = keep(list.needs_enqueue);
    // An empty list would run without an error, so it holds a kernel that no program has.
    launches_.push_back({.kernel = "this plan needs ocltune_enqueue",
                         .build_options = view_.build_options,
                         .dimensions = 1,
                         .global = ranges_.emplace_back(1, 1).data()});
  }

  view_.value_count = values_.size();
  view_.values = values_.data();
  view_.launch_count = launches_.size();
  view_.launches = launches_.data();
  view_.scratch_count = scratch_.size();
  view_.scratch = scratch_.data();
}

std::shared_ptr<const BoundPlan> BoundPlan::with_default() const {
  if (view_.match == OCLTUNE_MATCH_DEFAULT) return nullptr;
  const std::lock_guard lock(default_mutex_);
  if (!default_) {
    default_ = std::make_shared<const BoundPlan>(
        plan_, device_, look_up_default(plan_, device_, problem_->entries), source_, nullptr);
  }
  return default_;
}

const char* BoundPlan::keep(std::string text) {
  return texts_.emplace_back(std::move(text)).c_str();
}

void BoundPlan::add_value(const std::string& name, const Value& value) {
  values_.push_back(
      {keep(name), keep(value.text()),
       value.is_number() ? value.number() : std::numeric_limits<double>::quiet_NaN()});
}

ocltune_argument BoundPlan::argument_view(const BoundArgument& bound) {
  const Argument& declared = bound.declared;
  const auto with_bytes = [&](ocltune_argument_kind kind, const std::string& bytes) {
    return ocltune_argument{kind, declared.name.c_str(), bytes.size(), keep(bytes)};
  };
  switch (declared.kind) {
    case Argument::Kind::buffer:
      return {OCLTUNE_ARGUMENT_BUFFER, keep(bound.buffer)};
    case Argument::Kind::local:
      return {OCLTUNE_ARGUMENT_LOCAL, "", bound.local_bytes};
    case Argument::Kind::null:
      return with_bytes(OCLTUNE_ARGUMENT_VALUE, std::string(sizeof(cl_mem), '\0'));
    case Argument::Kind::bytes:
      if (declared.name.empty()) return with_bytes(OCLTUNE_ARGUMENT_VALUE, declared.bytes);
      if (!plan_.describes_buffers) return {OCLTUNE_ARGUMENT_BYTES, declared.name.c_str()};
      return with_bytes(OCLTUNE_ARGUMENT_BYTES, argument_bytes(plan_, declared));
    default:
      return with_bytes(OCLTUNE_ARGUMENT_VALUE, bound.value);
  }
}

void BoundPlan::add_launch(const Launch& launch, const std::string& repeat_while) {
  std::vector<ocltune_argument>& arguments = arguments_.emplace_back();
  std::size_t local_bytes = 0;
  for (const BoundArgument& bound : launch.args) {
    arguments.push_back(argument_view(bound));
    local_bytes += bound.local_bytes;
  }
  const Step& step = launch.step;
  launches_.push_back(
      {.kernel = step.kernel.c_str(),
       .build_options =
           step.options.empty() ? view_.build_options : keep(build_options(plan_, step, scope_)),
       .dimensions = static_cast<cl_uint>(launch.global.size()),
       .global = ranges_.emplace_back(launch.global).data(),
       .local = launch.local.empty() ? nullptr : ranges_.emplace_back(launch.local).data(),
       .local_bytes = local_bytes,
       .argument_count = static_cast<cl_uint>(arguments.size()),
       .arguments = arguments.data(),
       .repeat_while = repeat_while.empty() ? nullptr : keep(repeat_while)});
}

}  // namespace ocltune
