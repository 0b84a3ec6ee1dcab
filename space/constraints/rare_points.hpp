#pragma once

#include <vector>

#include "ocltune/space/constraints/group.hpp"

namespace ocltune {

struct RarePoints {
  /// Valid, and spread over the group. Empty if bounded work found none.
  std::vector<Point> points;
  /// An estimate of the valid share of the group's combinations.
  double share = 1;
  /// If none was found, the one that came nearest.
  Point nearest;
  std::size_t work = 0;
};

/// Subset simulation (Au and Beck, 2001): of a crowd of points, the half that breaks the checks
/// least is kept, copied and stirred, again and again. Thirty rounds reach one point in 10^9.
RarePoints find_rare_points(const Group& group, std::size_t largest_crowd, Random& random);

/// Takes random steps from `point`, each only if the violation stays within `bound`.
/// In the long run, every point that such steps can reach is equally likely.
void wander(const Group& group, Checker& checker, double bound, Point& point, Random& random);

}  // namespace ocltune
