#include "ocltune/problem/problem.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {

Space open_space(const Problem& problem, const DeviceInfo& device) {
  return at_place(problem.origin, [&] {
    const Scope constants = constants_of(problem.plan.sizes, device);
    Space space(problem.plan.space, constants);
    if (problem.points) space = Space(space.parameters(), *problem.points);
    if (problem.plan.stated_default) default_config(problem.plan, space, constants);
    return space;
  });
}

}  // namespace ocltune
