#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "ocltune/search/front/pareto.hpp"
#include "ocltune/search/strategy.hpp"

namespace ocltune {
namespace {

/// Three parameters from 0 to 11.
Space cube() {
  SpaceSpec spec;
  for (const char* name : {"X", "Y", "Z"})
    spec.parameters.push_back({name, Expression("range(12)")});
  return {spec, {}};
}

double distance(const Point& point, double x, double y, double z) {
  return 4 + std::pow(point[0] - x, 2) + std::pow(point[1] - y, 2) + std::pow(point[2] - z, 2);
}

/// The values of the 60 trials that meet the requirements.
template <typename Measure>
ScoreRows search(const char* name, std::uint64_t seed, Measure measure) {
  const auto strategy = make_strategy(name, cube(), {.seed = seed, .has_scores = true});
  std::set<Point> tried;
  ScoreRows found;
  while (tried.size() < 60) {
    for (const Point& point : strategy->ask(4)) {
      REQUIRE(tried.insert(point).second);
      const Scores scores = measure(point);
      strategy->tell_scores({point, Status::ok, scores.values.front()}, scores);
      if (scores.meets_requirements) found.push_back(scores.values);
    }
  }
  return found;
}

double volume_of_speeds(ScoreRows rows) {
  for (std::vector<double>& row : rows) {
    for (double& value : row) value = 1 / value;
  }
  return hypervolume(rows);
}

TEST_CASE("the front leaves out what is beaten or repeated, and its knee lies at the bend") {
  const ScoreRows rows = {{9, 1}, {2, 2}, {3, 2}, {1, 9}, {2, 2}, {5, 5}, {1.5, 6}};
  CHECK(pareto_front(rows) == std::vector<std::size_t>{3, 6, 1, 0});
  CHECK(knee_of({{1, 9}, {1.5, 6}, {2, 2}, {9, 1}}) == 2);
  CHECK(knee_of({{-1000, 9e-6}, {-900, 2e-6}, {-100, 1e-6}}) == 1);
  CHECK(knee_of({{3, 4}}) == 0);
}

TEST_CASE("the hypervolume counts what several boxes cover once") {
  CHECK(hypervolume({{3}, {5}}) == 5);
  CHECK(hypervolume({{1, 3}, {2, 2}, {3, 1}, {1, 1}}) == 6);
  CHECK(hypervolume({{2, 1, 1}, {1, 2, 1}, {1, 1, 2}}) == 4);
}

TEST_CASE("the search covers a front far better than chance") {
  const auto measure = [](const Point& point) {
    return Scores{{distance(point, 3, 3, 8), distance(point, 7, 5, 8)}};
  };
  ScoreRows all;
  cube().for_each([&](const Point& point) {
    all.push_back(measure(point).values);
    return true;
  });
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    CHECK(volume_of_speeds(search("model", seed, measure)) > 0.9 * volume_of_speeds(all));
  }
  CHECK(volume_of_speeds(search("random", 0, measure)) < 0.8 * volume_of_speeds(all));
}

TEST_CASE("the search finds the best of the few points that meet a requirement") {
  const auto measure = [](const Point& point) {
    const double power = distance(point, 9, 9, 2);
    return Scores{{distance(point, 1, 9, 2)}, {(power - 8.5) / (power + 8.5)}, power < 8.5};
  };
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    const ScoreRows found = search("model", seed, measure);
    REQUIRE(!found.empty());
    CHECK(std::ranges::min(found).front() == distance({7, 9, 2}, 1, 9, 2));
  }
}

}  // namespace
}  // namespace ocltune
