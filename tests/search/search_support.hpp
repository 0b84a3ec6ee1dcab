#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "ocltune/search/strategy.hpp"

namespace ocltune::testing {

/// A trial's value; not a number for one that fails.
using Landscape = std::function<double(const Point&)>;

inline Observation measure(const Landscape& landscape, const Point& point) {
  const double value = landscape(point);
  return std::isnan(value) ? Observation{point, Status::crash}
                           : Observation{point, Status::ok, value};
}

/// Asks and tells until the budget or the space runs out, and checks that each point is new and
/// valid.
inline std::vector<Observation> search(Strategy& strategy, const Space& space,
                                       const Landscape& landscape, std::size_t budget,
                                       std::size_t batch = 4) {
  std::vector<Observation> trials;
  std::set<Point> seen;
  while (trials.size() < budget) {
    const std::size_t wanted = std::min(batch, budget - trials.size());
    const std::vector<Point> points = strategy.ask(wanted);
    REQUIRE(points.size() <= wanted);
    if (points.empty()) break;
    for (const Point& point : points) {
      REQUIRE(space.contains(point));
      REQUIRE(seen.insert(point).second);
      strategy.tell(trials.emplace_back(measure(landscape, point)));
    }
  }
  return trials;
}

/// `count` parameters that each take the values of the same expression.
inline Space grid(int count, const std::string& values,
                  const std::vector<std::string>& constraints = {}) {
  SpaceSpec spec;
  for (int index = 0; index < count; ++index) {
    spec.parameters.push_back({"p" + std::to_string(index), Expression(values)});
  }
  for (const std::string& constraint : constraints) spec.constraints.emplace_back(constraint);
  return {spec, {}};
}

/// 1 at its optimum, which has another level in each parameter.
inline Landscape bowl(int levels) {
  return [levels](const Point& point) {
    double value = 1;
    for (std::size_t index = 0; index < point.size(); ++index) {
      const auto centre = static_cast<int>((3 * index + 2) % levels);
      value += static_cast<double>(1 + index % 3) *
               std::pow((point[index] - centre) / (levels - 1.0), 2);
    }
    return value;
  };
}

}  // namespace ocltune::testing
