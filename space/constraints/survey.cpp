#include "ocltune/space/constraints/survey.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ocltune/space/constraints/rare_points.hpp"
#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

/// What random descents say about a group.
struct Sounding {
  double points = 0;
  double work = 0;
  double success_rate = 0;
  /// False where a few descents outweigh all the others.
  bool is_reliable = false;
};

Sounding sound(const Group& group) {
  constexpr double most_descents = 4000;
  constexpr double least_effective_descents = 50;
  Random random;
  Checker checker(group.rules, group.program);
  Point point = group.blank_point();
  double descents = 0;
  // In shares of the combinations, as squares of counts could overflow.
  long double shares = 0;
  long double squares = 0;
  Sounding sum;
  try {
    for (; descents < most_descents && checker.work() < long_work / 10; ++descents) {
      const Descent descent = descend(group.route, checker, point, random);
      const long double share = descent.points / group.combinations;
      shares += share;
      squares += share * share;
      sum.points += descent.points;
      sum.work += descent.work;
      sum.success_rate += descent.points > 0 ? 1 : 0;
    }
  } catch (const OutOfWork&) {
    return {.work = no_result};
  }
  return {sum.points / descents, sum.work / descents, sum.success_rate / descents,
          shares * shares > least_effective_descents * squares};
}

/// Where valid points have no valid neighbours, a crowd ends as copies of a few. More crowds help.
RarePoints varied_rare_points(const Group& group) {
  constexpr std::size_t crowd = 200;
  constexpr int most_crowds = 12;
  Random random;
  RarePoints rare = find_rare_points(group, crowd, random);
  std::set<Point> distinct(rare.points.begin(), rare.points.end());
  for (int i = 1; i < most_crowds && distinct.size() < crowd / 2 && rare.work < 2 * long_work;
       ++i) {
    const RarePoints more = find_rare_points(group, crowd, random);
    distinct.insert(more.points.begin(), more.points.end());
    rare.work += more.work;
    rare.share += (more.share - rare.share) / (i + 1);
  }
  rare.points.assign(distinct.begin(), distinct.end());
  return rare;
}

}  // namespace

std::size_t listing_limit(std::size_t width) {
  return std::min<std::size_t>(2'000'000, 50'000'000 / (width + 1));
}

PointList roomy_list(std::size_t width, double combinations) {
  PointList points(width);
  points.reserve(static_cast<std::size_t>(
      std::min(combinations, static_cast<double>(listing_limit(width) + 1))));
  return points;
}

Survey::Survey(const Group& group, Point valid, std::size_t work_limit)
    : group_(group), starts_{std::move(valid)} {
  // The estimate of the work knows nothing of what a walk remembers or jumps over.
  constexpr double usual_saving = 20;
  if (group.is_small()) count_exactly(work_limit);
  if (listing_) return;
  const Sounding sounding = sound(group);
  const auto limit = static_cast<double>(work_limit);
  if (!group.is_small() && sounding.work < usual_saving * limit && sounding.points < limit / 2) {
    count_exactly(work_limit);
  }
  if (listing_) return;
  descents_succeed_ = sounding.success_rate > 0.05;
  double estimate = sounding.points;
  if (!sounding.is_reliable || !descents_succeed_) {
    RarePoints rare = varied_rare_points(group);
    if (!rare.points.empty()) {
      if (!sounding.is_reliable) estimate = rare.share * group.combinations;
      // Descents that are this uneven would keep to a corner of the group.
      descents_succeed_ = descents_succeed_ && sounding.is_reliable;
      starts_ = std::move(rare.points);
    }
  }
  if (!is_exact_) count_ = std::max({count_, std::round(estimate), 1.0});
}

void Survey::count_exactly(std::size_t work_limit) {
  const std::size_t width = group_.parameters.size();
  const std::size_t most_listed = listing_limit(width);
  Checker checker(group_.rules, group_.program, work_limit);
  PointList points = roomy_list(width, group_.combinations);
  Point own_levels(width);
  std::size_t found = 0;
  try {
    is_exact_ = walk(group_.route, checker, [&](const Point& point) {
      if (++found > most_listed) return true;
      for (std::size_t i = 0; i < width; ++i) own_levels[i] = point[group_.parameters[i]];
      points.push_back(own_levels);
      return true;
    });
    if (found <= most_listed) listing_ = std::move(points);
  } catch (const OutOfWork&) {
    is_exact_ = false;
  }
  count_ = static_cast<double>(found);
}

Point Survey::draw_unlisted(Random& random) const {
  constexpr int most_tries = 200;
  Checker checker(group_.rules, group_.program);
  Point point = group_.blank_point();
  const bool valid_points_abound = count_ > 0.02 * group_.combinations;
  for (int i = 0; i < most_tries && valid_points_abound; ++i) {
    group_.scatter(point, random);
    if (checker.passes(group_.checks, point)) return point;
  }
  bool descended = false;
  for (int i = 0; i < most_tries && descents_succeed_ && !descended; ++i) {
    descended = descend(group_.route, checker, point, random).points > 0;
  }
  if (!descended) point = starts_[random_index(random, starts_.size())];
  // Where few steps are allowed, it takes more of them to get away from the start.
  for (int round = 0; round < (descended ? 1 : 4); ++round) {
    wander(group_, checker, 0, point, random);
  }
  return point;
}

void Survey::sample(Point& point, Random& random) const {
  if (listing_) {
    const auto levels = listing_->levels(random_index(random, listing_->size()));
    for (std::size_t i = 0; i < levels.size(); ++i) point[group_.parameters[i]] = levels[i];
  } else {
    const Point drawn = draw_unlisted(random);
    for (const std::size_t parameter : group_.parameters) point[parameter] = drawn[parameter];
  }
}

}  // namespace ocltune
