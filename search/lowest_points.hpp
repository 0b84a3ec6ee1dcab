#pragma once

#include <functional>
#include <vector>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// A cheap stand-in for measuring, such as a model.
struct Landscape {
  /// A height for each point, in bulk.
  std::function<std::vector<double>(const std::vector<Point>&)> heights;
  /// The search passes through other points, but does not return them.
  std::function<bool(const Point&)> is_wanted;
};

/// The `count` lowest wanted points that it finds, the lowest first. A small space is searched in
/// full. In a large one, it descends from the lowest of `starts` and of a random sample.
std::vector<Point> lowest_points(const Space& space, const Landscape& landscape,
                                 const std::vector<Point>& starts, std::size_t count,
                                 std::uint64_t seed);

}  // namespace ocltune
