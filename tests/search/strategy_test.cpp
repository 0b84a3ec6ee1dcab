#include <algorithm>

#include "ocltune/space/error.hpp"
#include "search/search_support.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

void for_each_strategy(const std::function<void(const std::string&)>& check) {
  for (const std::string& name : strategy_names()) {
    CAPTURE(name);
    check(name);
  }
}

std::vector<Point> points_of(const std::vector<Observation>& trials) {
  std::vector<Point> points;
  for (const Observation& trial : trials) points.push_back(trial.point);
  return points;
}

}  // namespace

TEST_CASE("every strategy tries each valid point once, whatever the space and the results") {
  const std::vector<Space> spaces = {grid(0, "[1]"),
                                     grid(2, "[7]"),
                                     grid(1, "[0, 1]"),
                                     grid(4, "['on', 'off']"),
                                     grid(2, "[-1, 0, 0.5, 'auto']"),
                                     grid(3, "range(4)", {"p0 + p1 != p2"})};
  const Landscape equal = [](const Point&) { return 2.5; };
  const Landscape zero = [](const Point&) { return 0; };
  const Landscape failing = [](const Point&) { return NAN; };
  for_each_strategy([&](const std::string& name) {
    for (const Space& space : spaces) {
      for (const Landscape& landscape : {bowl(4), equal, zero, failing}) {
        for (const std::size_t batch : {1, 100}) {
          const auto strategy = make_strategy(name, space, {});
          CHECK(search(*strategy, space, landscape, 1000, batch).size() == space.listing()->size());
          CHECK(strategy->ask(1).empty());
        }
      }
    }
  });
}

TEST_CASE("points in flight are not given again until they are withdrawn") {
  const Space space = grid(2, "[1, 2, 3]");
  for_each_strategy([&](const std::string& name) {
    const auto strategy = make_strategy(name, space, {});
    strategy->claim({0, 0});
    strategy->tell({{1, 1}, Status::ok, 1});
    const std::vector<Point> asked = strategy->ask(20);
    CHECK(asked.size() == 7);
    CHECK(std::ranges::count(asked, Point{0, 0}) == 0);
    CHECK(strategy->ask(1).empty());
    strategy->withdraw(asked[3]);
    strategy->withdraw({1, 1});
    CHECK(strategy->ask(5) == std::vector<Point>{asked[3]});
    CHECK(strategy->ask(0).empty());
  });
}

TEST_CASE("every strategy works in a space that is too large to list") {
  const Space space = grid(30, "range(8)", {"p0 == p1", "p2 + p3 + p4 == 20"});
  REQUIRE(space.listing() == nullptr);
  for_each_strategy([&](const std::string& name) {
    const std::size_t budget = name == "model" ? 12 : 2000;
    CHECK(search(*make_strategy(name, space, {}), space, bowl(8), budget).size() == budget);
  });
}

TEST_CASE("the exhaustive strategy keeps the order of the space") {
  const Space space = grid(3, "range(11)");
  const auto points =
      points_of(search(*make_strategy("exhaustive", space, {}), space, bowl(11), 9999));
  CHECK(points.size() == 1331);
  CHECK(std::ranges::is_sorted(points));
}

TEST_CASE("the seed decides the search") {
  const Space space = grid(5, "range(8)");
  for (const char* name : {"model", "random"}) {
    const auto points = [&](std::uint64_t seed) {
      return points_of(search(*make_strategy(name, space, {.seed = seed}), space, bowl(8), 24));
    };
    CHECK(points(1) == points(1));
    CHECK(points(1) != points(2));
  }
}

TEST_CASE("an unknown strategy is answered with the nearest") {
  CHECK_THROWS_WITH_AS(make_strategy("modle", grid(1, "[1]"), {}), doctest::Contains("model"),
                       Error);
}
