#include "ocltune/search/lowest_points.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

namespace ocltune {
namespace {

constexpr std::size_t most_searched_in_full = 20'000;
constexpr std::size_t samples = 2000;
constexpr std::size_t descents = 8;
/// Heights asked for after the descents, around the lowest points so far.
constexpr std::size_t closing_effort = 6000;

class LowestSearch {
 public:
  LowestSearch(const Space& space, const Landscape& landscape)
      : space_(space), landscape_(landscape) {}

  void visit(const std::vector<Point>& points) {
    std::vector<Point> fresh;
    for (const Point& point : points) {
      if (heights_.try_emplace(point).second) fresh.push_back(point);
    }
    const std::vector<double> heights = landscape_.heights(fresh);
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      heights_[fresh[i]] = heights[i];
      frontier_.emplace(heights[i], fresh[i]);
      if (landscape_.is_wanted(fresh[i])) wanted_.emplace(heights[i], fresh[i]);
    }
  }

  void descend_from_lowest() {
    for (Point point : first_of(frontier_, descents)) {
      while (frontier_.erase({heights_[point], point}) > 0) {
        const std::vector<Point> neighbours = space_.neighbours(point);
        visit(neighbours);
        for (const Point& next : neighbours) {
          if (heights_[next] < heights_[point]) point = next;
        }
      }
    }
  }

  // Going on past a local minimum finds the trades that a binding constraint calls for: one
  // parameter down, and then another up.
  void spread_from_lowest(std::size_t effort) {
    for (const std::size_t end = heights_.size() + effort;
         heights_.size() < end && !frontier_.empty();) {
      visit(space_.neighbours(frontier_.extract(frontier_.begin()).value().second));
    }
  }

  std::vector<Point> lowest(std::size_t count) const { return first_of(wanted_, count); }

 private:
  using Ranking = std::set<std::pair<double, Point>>;

  static std::vector<Point> first_of(const Ranking& ranking, std::size_t count) {
    std::vector<Point> points;
    for (auto next = ranking.begin(); next != ranking.end() && points.size() < count; ++next) {
      points.push_back(next->second);
    }
    return points;
  }

  const Space& space_;
  const Landscape& landscape_;
  std::unordered_map<Point, double, PointHash> heights_;
  /// Those whose neighbours have not been visited.
  Ranking frontier_;
  Ranking wanted_;
};

}  // namespace

std::vector<Point> lowest_points(const Space& space, const Landscape& landscape,
                                 const std::vector<Point>& starts, std::size_t count,
                                 std::uint64_t seed) {
  LowestSearch search(space, landscape);
  std::vector<Point> points;
  if (space.count().valid <= static_cast<double>(most_searched_in_full + count)) {
    space.for_each([&](const Point& point) {
      if (landscape.is_wanted(point)) points.push_back(point);
      return true;
    });
    search.visit(points);
    return search.lowest(count);
  }
  Random random(seed);
  points = starts;
  for (std::size_t draw = 0; draw < samples; ++draw) points.push_back(space.sample(random));
  search.visit(points);
  search.descend_from_lowest();
  search.spread_from_lowest(closing_effort + 4 * count);
  return search.lowest(count);
}

}  // namespace ocltune
