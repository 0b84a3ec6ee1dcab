#include "ocltune/space/constraints/rare_points.hpp"

#include <algorithm>

#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

constexpr std::size_t smallest_crowd = 16;
constexpr std::size_t usual_rounds = 40;
constexpr std::size_t steps_per_parameter = 3;

struct Member {
  Point point;
  double violation;
};

/// Each change is as likely as its reverse. Those of two parameters can keep a sum or a product.
bool change(const Group& group, Point& point, Random& random) {
  const std::size_t first = group.parameters[random_index(random, group.parameters.size())];
  const std::size_t second = group.parameters[random_index(random, group.parameters.size())];
  const auto nudge = [&](std::size_t parameter) {
    point[parameter] = static_cast<Level>(point[parameter] + (random() % 2 == 0 ? 1 : -1));
  };
  switch (random_index(random, 4)) {
    case 0:
      point[first] = static_cast<Level>(random_index(random, group.rules.levels(first)));
      break;
    case 1:
      std::swap(point[first], point[second]);
      break;
    case 2:
      nudge(second);
      [[fallthrough]];
    default:
      nudge(first);
  }
  return point[first] < group.rules.levels(first) && point[second] < group.rules.levels(second);
}

/// Drops the worse half, but keeps ties together. Returns the greatest violation that is left.
double keep_better_half(std::vector<Member>& crowd) {
  std::ranges::stable_sort(crowd, {}, &Member::violation);
  const double median = crowd[crowd.size() / 2].violation;
  const bool drop_ties = median == crowd.back().violation && median > crowd.front().violation;
  std::erase_if(crowd, [&](const Member& member) {
    return drop_ties ? member.violation >= median : member.violation > median;
  });
  return crowd.back().violation;
}

}  // namespace

void wander(const Group& group, Checker& checker, double bound, Point& point, Random& random) {
  Point next;
  for (std::size_t step = 0; step < steps_per_parameter * group.parameters.size(); ++step) {
    next = point;
    checker.spend(10);
    if (!change(group, next, random) || next == point) continue;
    if (bound == 0 ? checker.passes(group.checks, next)
                   : checker.violation(group.checks, next) <= bound) {
      point.swap(next);
    }
  }
}

RarePoints find_rare_points(const Group& group, std::size_t largest_crowd, Random& random) {
  Checker checker(group.rules, group.program, 2 * long_work);
  RarePoints rare{.nearest = group.blank_point()};
  std::vector<Member> crowd;
  try {
    // Checks that are dear to evaluate get a smaller crowd, so that the work lasts enough rounds.
    const std::size_t evaluations_per_member =
        usual_rounds * steps_per_parameter * group.parameters.size();
    while (
        crowd.size() < smallest_crowd ||
        (crowd.size() < largest_crowd && checker.work() * evaluations_per_member < 2 * long_work)) {
      Point point = group.blank_point();
      group.scatter(point, random);
      crowd.push_back({point, checker.violation(group.checks, point)});
    }
    const std::size_t crowd_size = crowd.size();
    for (double bound = no_result; bound > 0;) {
      bound = keep_better_half(crowd);
      rare.nearest = crowd.front().point;
      const std::size_t kept = crowd.size();
      rare.share *= static_cast<double>(kept) / static_cast<double>(crowd_size);
      while (crowd.size() < crowd_size) crowd.push_back(crowd[random_index(random, kept)]);
      for (Member& member : crowd) {
        Point moved = member.point;
        wander(group, checker, bound, moved, random);
        member = {moved, checker.violation(group.checks, moved)};
      }
    }
  } catch (const OutOfWork&) {
    // Whatever is valid by now still counts.
  }
  for (const Member& member : crowd) {
    if (member.violation == 0) rare.points.push_back(member.point);
  }
  if (!crowd.empty()) {
    rare.share *= static_cast<double>(rare.points.size()) / static_cast<double>(crowd.size());
  }
  rare.work = checker.work();
  return rare;
}

}  // namespace ocltune
