#include "ocltune/problem/problem.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Refuses a word that makes no macro now, and not when the search reaches it.
void check_macro_values(Plan plan, const Space& space) {
  for (const Parameter& parameter : space.parameters()) {
    plan.space = {.parameters = {{parameter.name}}};
    for (const Value& value : parameter.values) {
      if (!value.is_word()) continue;
      if (Value::from_text(value.word()).is_number()) {
        throw Error(parameter.name + ": write the number " + value.word() + " without quotes");
      }
      macros(plan, {{parameter.name, value}});
    }
  }
}

}  // namespace

Space open_space(const Problem& problem, const DeviceInfo& device) {
  return at_place(problem.origin, [&] {
    const Scope constants = constants_of(problem.plan.sizes, device);
    Space space(problem.plan.space, constants);
    if (problem.traits.has_build_options) check_macro_values(problem.plan, space);
    if (problem.points) space = Space(space.parameters(), *problem.points);
    if (problem.plan.stated_default) default_config(problem.plan, space, constants);
    return space;
  });
}

}  // namespace ocltune
