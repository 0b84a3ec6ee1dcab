#pragma once

#include <optional>
#include <vector>

#include "ocltune/space/constraints/walk.hpp"

namespace ocltune {

/// A walk through this many is sure to end soon, unless the checks are unusually slow.
constexpr double few_combinations = 1e7;

/// Parameters that checks tie to each other and to no others, so they can be counted and sampled
/// on their own. The points here have level 0 for all other parameters.
struct Group {
  Group(const Rules& all_rules, const Program& all_code, const std::vector<std::size_t>& indices);

  bool is_small() const { return combinations <= few_combinations; }
  Point blank_point() const { return Point(rules.parameters().size()); }
  /// Gives the group's parameters random levels, valid or not.
  void scatter(Point& point, Random& random) const;

  const Rules& rules;
  const Program& program;
  CheckList checks;
  std::vector<std::size_t> parameters;
  Route route;
  double combinations = 1;
};

/// Every check is in one group. A parameter that no check reads is in none.
std::vector<Group> independent_groups(const Rules& rules, const Program& program);

/// Throws Error, naming a constraint, if there is none or if bounded work finds none.
Point find_valid_point(const Group& group);

/// Throws Error if all that excludes some point near `valid` is a check that misuses a value,
/// as `VARIANT < 2` does a word. Such points would otherwise vanish without a sign.
void refuse_misused_values(const Group& group, const Point& valid);

}  // namespace ocltune
