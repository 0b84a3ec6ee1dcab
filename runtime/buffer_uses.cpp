#include "ocltune/runtime/buffer_uses.hpp"

#include <algorithm>

namespace ocltune {

void for_each_chosen_step(std::span<const Step> steps, const Scope& scope,
                          const std::function<void(const Step&)>& visit) {
  const auto is_known = [&](const std::string& name) { return scope.contains(name); };
  for (const Step& step : steps) {
    if (step.when && std::ranges::all_of(step.when->names(), is_known) &&
        !step.when->evaluate(scope).truth()) {
      continue;
    }
    visit(step);
    for_each_chosen_step(step.body, scope, visit);
  }
}

std::set<std::string> buffers_used(std::span<const Step> steps, const Scope& scope) {
  std::set<std::string> used;
  for_each_chosen_step(steps, scope, [&](const Step& step) {
    for (const Argument& argument : step.args) {
      if (argument.kind == Argument::Kind::buffer) used.insert(argument.name);
    }
    for (const auto& pair : step.swaps) used.insert(pair.begin(), pair.end());
    used.insert({step.while_flag, step.read});
  });
  used.erase("");
  return used;
}

bool has_sample_data(const PlanBuffer& buffer, const Scope& scope) {
  const Fill& fill = buffer.fill;
  if (fill.kind == Fill::Kind::file || fill.kind == Fill::Kind::command) return true;
  if (buffer.scratch && !buffer.scratch_is_implied) return false;
  return fill.kind == Fill::Kind::random ||
         (fill.kind == Fill::Kind::range &&
          fill.values[0].evaluate(scope) != fill.values[1].evaluate(scope));
}

NeededSetup needed_setup(const Plan& plan, const Scope& scope,
                         const std::function<bool(std::size_t, const std::string&)>& prepares) {
  NeededSetup needed{.buffers = buffers_used(plan.launches, scope)};
  for (std::size_t position = plan.setup.size(); position-- > 0;) {
    const Step& step = plan.setup[position];
    const std::set<std::string> used = buffers_used({&step, 1}, scope);
    const auto is_wanted = [&](const std::string& name) {
      return needed.buffers.contains(name) && prepares(position, name);
    };
    if (step.is_read() ? needed.positions.empty() : std::ranges::none_of(used, is_wanted)) continue;
    needed.positions.insert(needed.positions.begin(), position);
    needed.buffers.insert(used.begin(), used.end());
  }
  return needed;
}

}  // namespace ocltune
