#pragma once

#include <optional>
#include <vector>

#include "ocltune/space/constraints/group.hpp"

namespace ocltune {

/// The most points that are listed, given how many levels each holds.
std::size_t listing_limit(std::size_t width);

/// With room for all that may be listed: pages that stay empty cost nothing, but growing does.
PointList roomy_list(std::size_t width, double combinations);

/// How many valid points a group has, and how best to draw one.
class Survey {
 public:
  /// Counts exactly if that takes less than `work_limit`. `valid` is any valid point.
  Survey(const Group& group, Point valid, std::size_t work_limit);

  double count() const { return count_; }
  bool is_exact() const { return is_exact_; }
  /// Sets the group's parameters in `point`.
  void sample(Point& point, Random& random) const;

 private:
  void count_exactly(std::size_t work_limit);
  Point draw_unlisted(Random& random) const;

  const Group& group_;
  double count_ = 1;
  bool is_exact_ = false;
  /// Holds only the group's parameters, in the group's order.
  std::optional<PointList> listing_;
  bool descents_succeed_ = false;
  /// Valid points to wander from.
  std::vector<Point> starts_;
};

}  // namespace ocltune
