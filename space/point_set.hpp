#pragma once

#include <memory>
#include <vector>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// Which points are valid. Space describes each function.
class PointSet {
 public:
  virtual ~PointSet() = default;
  virtual const std::vector<Parameter>& parameters() const = 0;
  virtual bool contains(const Point& point) const = 0;
  virtual Point canonical(Point point) const = 0;
  virtual const PointList* listing() const = 0;
  /// Leaves `combinations` to Space.
  virtual SpaceCount count() const = 0;
  virtual Point sample(Random& random) const = 0;
  virtual void for_each(const std::function<bool(const Point&)>& visit) const = 0;
  virtual std::vector<Point> neighbours(const Point& point) const = 0;
};

std::shared_ptr<const PointSet> constrained_points(const SpaceSpec& spec, const Scope& constants);
std::shared_ptr<const PointSet> listed_points(std::vector<Parameter> parameters,
                                              const PointList& points);

/// Below `size`. The standard's distributions differ between libraries, and a seed must not.
inline std::size_t random_index(Random& random, std::size_t size) { return random() % size; }

inline void visit_each(const PointList& points, const std::function<bool(const Point&)>& visit) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!visit(points[i])) return;
  }
}

/// Calls `visit` with `point` at each other level of one parameter.
template <typename Visit>
void for_other_levels(Point point, std::size_t parameter, std::size_t levels, Visit visit) {
  const Level own = point[parameter];
  for (std::size_t level = 0; level < levels; ++level) {
    point[parameter] = static_cast<Level>(level);
    if (level != own) visit(point);
  }
}

}  // namespace ocltune
