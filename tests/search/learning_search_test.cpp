#include <doctest/doctest.h>

#include <cmath>
#include <set>
#include <utility>

#include "ocltune/models/cost_model.hpp"
#include "ocltune/search/accuracy_strategy.hpp"
#include "ocltune/search/lowest_points.hpp"

using namespace ocltune;

namespace {

Space grid(int parameters, int levels, const std::string& constraint = "1") {
  SpaceSpec spec{.constraints = {Expression(constraint)}};
  for (int i = 0; i < parameters; ++i) {
    spec.parameters.push_back(
        {"P" + std::to_string(i), Expression("list(range(" + std::to_string(levels) + "))")});
  }
  return {spec, {}};
}

double bumpy_ms(const Point& point) {
  return std::exp(std::sin(point[0] / 2.5) * std::cos(point[1] / 3.0));
}

double error_after(Strategy& strategy, const Space& space, std::size_t trials) {
  std::vector<Observation> seen;
  while (seen.size() < trials) {
    for (const Point& point : strategy.ask(4)) {
      strategy.tell(seen.emplace_back(Observation{point, Status::ok, bumpy_ms(point)}));
    }
  }
  const CostModel model(fit_cost_model(dataset_of(space.parameters(), seen)));
  std::vector<double> errors;
  space.for_each([&](const Point& point) {
    const double logarithm = model.predict_logs({{point.begin(), point.end()}}).front();
    errors.push_back(std::abs(logarithm - std::log(bumpy_ms(point))));
    return true;
  });
  return mean_of(errors);
}

}  // namespace

TEST_CASE("planned trials teach a model more than random ones") {
  const Space space = grid(2, 20);
  double planned = 0;
  double random = 0;
  for (const std::uint64_t seed : {1, 2, 3}) {
    planned += error_after(*make_accuracy_strategy(space, {seed}), space, 64);
    random += error_after(*make_strategy("random", space, {seed}), space, 64);
  }
  CHECK(planned < 0.9 * random);
}

TEST_CASE("planning gives each point once, with failures and trials in flight") {
  const Space space = grid(2, 7, "P0 != P1");
  const auto strategy = make_accuracy_strategy(space, {});
  std::set<Point> asked;
  for (std::vector<Point> in_flight, next = strategy->ask(3); !next.empty();
       next = strategy->ask(3)) {
    for (const Point& point : next) CHECK((space.contains(point) && asked.insert(point).second));
    for (const Point& point : std::exchange(in_flight, next)) {
      strategy->tell({point, point[0] == 3 ? Status::crash : Status::ok, bumpy_ms(point)});
    }
  }
  CHECK(asked.size() == 42);
}

TEST_CASE("the lowest points of a space too large to list are found within its constraint") {
  const auto height = [](const Point& point) {
    double sum = 0;
    for (const Level level : point) sum += (level - 5.0) * (level - 5.0);
    return sum;
  };
  Point optimum(24, 5);
  optimum[0] = optimum[1] = 4;
  const Landscape landscape{[&](const std::vector<Point>& points) {
                              std::vector<double> heights;
                              for (const Point& point : points) heights.push_back(height(point));
                              return heights;
                            },
                            [&](const Point& point) { return point != optimum; }};
  const Space space = grid(24, 8, "P0 + P1 <= 8");
  const std::vector<Point> found = lowest_points(space, landscape, {}, 10, 0);
  CHECK(std::set(found.begin(), found.end()).size() == 10);
  for (const Point& point : found) {
    CHECK(space.contains(point));
    CHECK(height(point) == height(optimum) + 1);
  }
}
