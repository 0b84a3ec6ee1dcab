#include "ocltune/search/sweep.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "ocltune/space/expression.hpp"

namespace ocltune {
namespace {

Space tiles() {
  return {{.parameters = {{"TILE", Expression("[1, 2, 4, 8, 16, 32, 64]")},
                          {"UNROLL", Expression("[1, 2, 4]")},
                          {"KIND", Expression("['rows', 'columns']")}}},
          {}};
}

/// Larger tiles are cheaper for each element, but the last one is computed whole.
double time_of(const Config& config, double n) {
  const double tile = config.at("TILE").number();
  const double padded = std::ceil(n / tile) * tile;
  return padded * (1 + 8 / tile) * (config.at("UNROLL") == 2 ? 1 : 1.2) *
         (config.at("KIND") == "rows" ? 1 : 1.5);
}

std::vector<Shape> shapes_of(std::initializer_list<int> sizes) {
  std::vector<Shape> shapes;
  for (const int n : sizes) shapes.push_back({{{"n", n}, {"depth", 3}}});
  return shapes;
}

/// Returns how many picks there were, none of which may come twice.
template <typename Outcome>
std::size_t search_with(SweepSearch& search, std::size_t trials, Outcome outcome) {
  std::set<std::pair<std::size_t, Point>> seen;
  while (seen.size() < trials) {
    const std::vector<SweepPick> picks = search.ask(4);
    if (picks.empty()) break;
    for (const auto& [shape, point] : picks) {
      REQUIRE(seen.emplace(shape, point).second);
      search.tell(shape, outcome(shape, point));
    }
  }
  return seen.size();
}

TEST_CASE("a third of the trials gives each shape its tile, and the rule's cases agree with it") {
  const Space space = tiles();
  const std::vector<Shape> shapes = shapes_of({2, 4, 8, 16, 64, 1024});
  SweepSearch search(space, shapes, {.planned_trials = 84});
  search_with(search, 84, [&](std::size_t shape, const Point& point) {
    return Observation{point, Status::ok,
                       time_of(space.config(point), shapes[shape].sizes.at("n").number())};
  });
  const Dispatch dispatch = search.dispatch(8).value();
  for (const int n : {2, 4, 8, 16, 64, 1024}) {
    CHECK(space.config(dispatch.choose({{"n", n}})).at("TILE") == std::min(n, 64));
  }
  for (const int n : {0, 3, 5, 6, 31, 32, 100000}) {
    std::vector<Point> chosen;
    for (const auto& [condition, point] : dispatch.cases()) {
      if (Expression(condition).evaluate({{"n", n}}).truth()) chosen.push_back(point);
    }
    CHECK(chosen == std::vector<Point>{dispatch.choose({{"n", n}})});
  }

  std::set<Point> kept;
  const Dispatch of_two = search.dispatch(2).value();
  for (const auto& one : of_two.cases()) kept.insert(one.point);
  CHECK(kept.size() == 2);
}

TEST_CASE("the weights decide which shape a single configuration serves") {
  const Space space = tiles();
  for (const std::size_t heavy : {0, 1}) {
    std::vector<Shape> shapes = shapes_of({2, 1024});
    shapes[heavy].weight = 100;
    SweepSearch search(space, shapes, {});
    CHECK(search_with(search, 1000, [&](std::size_t shape, const Point& point) {
            return Observation{point, Status::ok,
                               time_of(space.config(point), shapes[shape].sizes.at("n").number())};
          }) == 2 * 42);
    CHECK(space.config(search.dispatch(1).value().root.point).at("TILE") == (heavy == 0 ? 2 : 64));
  }
}

TEST_CASE("nothing is sent where it failed or is not allowed") {
  const Space space = tiles();
  const auto tile = [&](const Point& point) { return space.config(point).at("TILE").integer(); };
  const auto is_allowed = [&](std::size_t shape, const Point& point) {
    return shape != 1 || tile(point) < 32;
  };
  SweepSearch search(space, shapes_of({512, 1024, 2048}), {.is_allowed = is_allowed});
  CHECK_FALSE(search.dispatch(4));
  search_with(search, 1000, [&](std::size_t shape, const Point& point) {
    CHECK(is_allowed(shape, point));
    if (shape == 2 && tile(point) == 64) return Observation{point, Status::wrong_result};
    return Observation{point, Status::ok, time_of(space.config(point), 512 << shape)};
  });
  const Dispatch dispatch = search.dispatch(4).value();
  CHECK(tile(dispatch.choose({{"n", 512}})) == 64);
  CHECK(tile(dispatch.choose({{"n", 1024}})) == 16);
  CHECK(tile(dispatch.choose({{"n", 2048}})) == 32);
  CHECK(tile(search.dispatch(1).value().root.point) == 16);
}

}  // namespace
}  // namespace ocltune
