#include "ocltune/search/merit.hpp"

#include <doctest/doctest.h>

#include <algorithm>

using namespace ocltune;

TEST_CASE("the trials to learn from are the best, the latest and a spread, best first") {
  std::vector<Observation> trials;
  for (Level index = 0; index < 1000; ++index) {
    trials.push_back({{index}, Status::ok, index * 7 % 1000 * 1.0});
  }
  for (const std::size_t limit : {64, 999}) {
    const std::vector<Observation> chosen = telling_trials(trials, limit);
    CHECK(chosen.size() <= limit);
    CHECK(chosen.size() > limit * 3 / 4);
    CHECK(std::ranges::is_sorted(chosen, {}, &Observation::value));
    CHECK(chosen[9].value == 9);
    CHECK(std::ranges::count(chosen, Point{999}, &Observation::point) == 1);
  }
  CHECK(telling_trials(trials, 1000).size() == 1000);
}

TEST_CASE("a failure ranks below equal successes, and a long bound below a failure") {
  const std::vector<double> values = merits({{{0}, Status::ok, 2},
                                             {{1}, Status::ok, 2},
                                             {{2}, Status::crash},
                                             {{3}, Status::timeout, 0},
                                             {{4}, Status::too_slow, 50}});
  CHECK(values[0] == values[1]);
  CHECK(values[2] < values[1]);
  CHECK(values[3] == values[2]);
  CHECK(values[4] < values[3]);
}
