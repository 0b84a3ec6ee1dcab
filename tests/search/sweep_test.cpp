#include "ocltune/search/sweep.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <set>

#include "ocltune/space/expression.hpp"

namespace ocltune {
namespace {

/// Where `most` is below 64, the levels differ from those of the other spaces.
Space tiles(int most = 64) {
  return {
      {.parameters = {{"TILE", Expression("[t for t in [64, 32, 16, 8, 4, 2, 1] if t <= most]")},
                      {"UNROLL", Expression("[1, 2, 4]")},
                      {"KIND", Expression("['rows', 'columns']")}}},
      {{"most", most}}};
}

Value tile_at(const Dispatch& dispatch, int n) {
  return dispatch.case_of({{"n", n}}).config.value().at("TILE");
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
    const std::vector<SweepPick> picks =
        search.ask(4, static_cast<double>(seen.size()) / static_cast<double>(trials));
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
  SweepSearch search({shapes.size(), space}, shapes, {});
  search_with(search, 84, [&](std::size_t shape, const Point& point) {
    return Observation{point, Status::ok,
                       time_of(space.config(point), shapes[shape].sizes.at("n").number())};
  });
  const Dispatch dispatch = search.dispatch(8).value();
  for (const int n : {2, 4, 8, 16, 64, 1024}) {
    CHECK(tile_at(dispatch, n) == std::min(n, 64));
  }
  for (const int n : {0, 3, 5, 6, 31, 32, 100000}) {
    for (const Dispatch::Case& one : dispatch.cases) {
      CHECK(Expression(condition_text(one.serves)).evaluate({{"n", n}}).truth() ==
            (&one == &dispatch.case_of({{"n", n}})));
    }
  }

  std::set<Config> kept;
  const Dispatch of_two = search.dispatch(2).value();
  for (const auto& one : of_two.cases) kept.insert(one.config.value());
  CHECK(kept.size() == 2);
}

TEST_CASE("the weights decide which shape a single configuration serves") {
  const Space space = tiles();
  for (const std::size_t heavy : {0, 1}) {
    std::vector<Shape> shapes = shapes_of({2, 1024});
    shapes[heavy].weight = 100;
    SweepSearch search({space, space}, shapes, {});
    CHECK(search_with(search, 1000, [&](std::size_t shape, const Point& point) {
            return Observation{point, Status::ok,
                               time_of(space.config(point), shapes[shape].sizes.at("n").number())};
          }) == 2 * 42);
    CHECK(tile_at(search.dispatch(1).value(), 2) == (heavy == 0 ? 2 : 64));
  }
}

TEST_CASE("nothing is sent where it failed, or where the values leave it out") {
  const std::vector<Space> spaces = {tiles(), tiles(16), tiles()};
  SweepSearch search(spaces, shapes_of({512, 1024, 2048}), {.learns = false});
  CHECK_FALSE(search.dispatch(4));
  CHECK(search_with(search, 1000, [&](std::size_t shape, const Point& point) {
          const Config config = spaces[shape].config(point);
          if (shape == 2 && config.at("TILE") == 64)
            return Observation{point, Status::wrong_result};
          return Observation{point, Status::ok, time_of(config, 512 << shape)};
        }) == 42 + 30 + 42);
  const Dispatch dispatch = search.dispatch(4).value();
  CHECK(tile_at(dispatch, 512) == 64);
  CHECK(tile_at(dispatch, 1024) == 16);
  CHECK(tile_at(dispatch, 2048) == 32);
  CHECK(tile_at(search.dispatch(1).value(), 512) == 16);
}

TEST_CASE(
    "a default outside the space serves where it is fastest, or where the rest is forbidden") {
  const Space space = tiles();
  SweepSearch search({3, space}, shapes_of({64, 512, 4096}), {.learns = false});
  for (std::size_t shape = 0; shape < 3; ++shape) {
    search.tell_default(shape, {{}, Status::ok, shape == 0 ? 10.0 : 1e5});
  }
  search_with(search, 1000, [&](std::size_t shape, const Point& point) {
    return Observation{point, Status::ok, time_of(space.config(point), 64 << 3 * shape)};
  });
  const auto credit = [](std::size_t shape, const std::optional<Config>& config) {
    return shape == 2 && config ? -1 : 1;
  };
  const Dispatch dispatch = search.dispatch(2, credit).value();
  CHECK_FALSE(dispatch.case_of({{"n", 64}}).config);
  CHECK(tile_at(dispatch, 512) == 64);
  CHECK_FALSE(dispatch.case_of({{"n", 4096}}).config);
}

}  // namespace
}  // namespace ocltune
