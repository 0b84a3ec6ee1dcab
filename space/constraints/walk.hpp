#pragma once

#include <functional>
#include <vector>

#include "ocltune/space/constraints/checker.hpp"

namespace ocltune {

/// Parameters in the order in which they are bound, each with the checks that it completes.
using Route = std::vector<LevelFilter>;

/// Checks that read no parameter are left out.
Route make_route(const Rules& rules, const Program& program, const std::vector<std::size_t>& order,
                 const std::vector<std::size_t>& checks);

/// The parameters that the checks read, in an order that completes checks early.
std::vector<std::size_t> pruning_order(const Rules& rules, const std::vector<std::size_t>& checks);

/// Visits each point that passes the route's checks, until `visit` returns false.
/// Parameters off the route stay at level 0. Returns whether it reached the end.
bool walk(const Route& route, Checker& checker, const std::function<bool(const Point&)>& visit);

/// Averaged over many descents, these estimate a whole walk without bias (Knuth, 1975).
struct Descent {
  /// 0 after a dead end.
  double points = 1;
  double work = 0;
};

/// Gives each parameter on the route a random level among those allowed, with no way back.
Descent descend(const Route& route, Checker& checker, Point& point, Random& random);

}  // namespace ocltune
