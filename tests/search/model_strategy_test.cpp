#include <algorithm>

#include "ocltune/search/preferences.hpp"
#include "search/search_support.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

constexpr int repeats = 8;

double best_of(const std::vector<Observation>& trials, const Landscape& landscape) {
  double best = HUGE_VAL;
  for (const Observation& trial : trials) best = std::fmin(best, landscape(trial.point));
  return best;
}

double mean_best(const Space& space, const Landscape& landscape, std::size_t budget,
                 SearchSettings settings = {}, std::size_t batch = 4) {
  double total = 0;
  for (settings.seed = 0; settings.seed < repeats; ++settings.seed) {
    const auto strategy = make_strategy("model", space, settings);
    total += best_of(search(*strategy, space, landscape, budget, batch), landscape);
  }
  return total / repeats;
}

Prior prior_from(const Space& space, const Landscape& landscape, std::size_t trials) {
  return search(*make_strategy("model", space, {.seed = 99}), space, landscape, trials);
}

}  // namespace

TEST_CASE("the model finds the bottom of a bowl, in small batches and in large ones") {
  const Space space = grid(5, "range(8)");
  CHECK(mean_best(space, bowl(8), 48) < 1.03);
  CHECK(mean_best(space, bowl(8), 72, {}, 16) < 1.03);
}

TEST_CASE("it comes within 5 % of the optimum of 2^66 designs in 300 trials") {
  const Space space = grid(22, "range(8)");
  CHECK(best_of(search(*make_strategy("model", space, {}), space, bowl(8), 300), bowl(8)) < 1.05);
}

TEST_CASE("an objective may be negative") {
  const Landscape shifted = [](const Point& point) { return 1e6 * (bowl(8)(point) - 2); };
  CHECK(mean_best(grid(5, "range(8)"), shifted, 48) < -0.97e6);
}

TEST_CASE("noisy times do not lead it astray") {
  const Space space = grid(5, "range(8)");
  Random random(1);
  const Landscape noisy = [&](const Point& point) {
    return bowl(8)(point) * std::lognormal_distribution(0.0, 0.1)(random);
  };
  CHECK(best_of(search(*make_strategy("model", space, {}), space, noisy, 80), bowl(8)) < 1.1);
}

TEST_CASE("it finds the best variant, and that variant's own parameters") {
  const Expression tiled("variant == 'tiles'");
  const Space space(
      SpaceSpec{{{"variant", Expression("['plain', 'local', 'tiles', 'atomic']")},
                 {"WG", Expression("[8, 16, 32, 64, 128, 256, 512]")},
                 {"rows", Expression("[1, 2, 4, 8, 16]"), tiled},
                 {"columns", Expression("[1, 2, 3, 4, 6, 8]"), tiled},
                 {"lanes", Expression("[1, 4, 16]"), Expression("variant != 'plain'")}}},
      {});
  const Landscape time = [](const Point& point) {
    const double tiles = 1 + 0.2 * std::pow(point[2] - 3, 2) + 0.1 * std::pow(point[3] - 4, 2);
    return (point[0] == 2 ? tiles : 2 + point[0]) * (1 + 0.1 * std::abs(point[1] - 2)) *
           (2 - 0.5 * point[4]);
  };
  CHECK(mean_best(space, time, 50) < 1.05);
}

TEST_CASE("it learns where trials fail") {
  const Space space = grid(5, "range(8)");
  const Landscape landscape = [](const Point& point) {
    return point[0] + point[2] > 6 ? NAN : bowl(8)(point);
  };
  const auto trials = search(*make_strategy("model", space, {}), space, landscape, 100);
  // Random search would fail 56 times.
  CHECK(std::ranges::count(trials, Status::crash, &Observation::status) < 20);
  CHECK(best_of(trials, landscape) < 1.03);
}

TEST_CASE("failures beyond a limit on a product do not hide an optimum at that limit") {
  SpaceSpec spec;
  spec.parameters = {{"A", Expression("range(1, 17)")},
                     {"B", Expression("[1, 2, 4, 8, 16, 32, 64]")},
                     {"C", Expression("range(8)")}};
  const Space space(spec, {});
  const Landscape landscape = [](const Point& point) -> double {
    const double b = 1 << point[1];
    const double items = (point[0] + 1) * b;
    return items > 256 ? NAN : 1 + 100 / items + 100 / b + std::pow(point[2] - 3, 2) / 9;
  };
  for (std::uint64_t seed = 0; seed < repeats; ++seed) {
    const auto strategy = make_strategy("model", space, {.seed = seed});
    for (const Point& known : {Point{0, 0, 0}, Point{8, 6, 4}, Point{15, 6, 7}}) {
      strategy->tell(measure(landscape, known));
    }
    // The optimum is 2.95, and the best with B below 32 is 7.64.
    CHECK(best_of(search(*strategy, space, landscape, 37, 1), landscape) < 3.1);
  }
}

TEST_CASE("under a time budget it prefers cheap trials") {
  const Space space = grid(5, "range(8)");
  const auto spent_ms = [&](bool weigh_cost) {
    const auto strategy = make_strategy("model", space, {.weigh_cost = weigh_cost});
    double total_ms = 0;
    for (int trial = 0; trial < 40; ++trial) {
      Point point = strategy->ask(1).at(0);
      const double cost_ms = std::exp2(point[4]);
      strategy->tell({point, Status::ok, bowl(8)({point.begin(), point.end() - 1}), cost_ms});
      total_ms += cost_ms;
    }
    return total_ms;
  };
  CHECK(spent_ms(true) < spent_ms(false) / 2);
}

TEST_CASE("it opens with likely work-groups, and leaves them if they are slow") {
  const Space space(SpaceSpec{{{"block_size_x", Expression("range(8, 1025, 8)")},
                               {"unroll", Expression("[1, 2, 4, 8]")}}},
                    {});
  const Point first = make_strategy("model", space, {})->ask(1).at(0);
  CHECK((first[0] == 15 || first[0] == 31));
  const Landscape odd = [](const Point& point) {
    return 1 + std::pow((point[0] - 90) / 40.0, 2) + 0.1 * point[1];
  };
  CHECK(mean_best(space, odd, 50) < 1.02);
}

TEST_CASE("what one kernel preferred opens the search of another") {
  const auto space_of = [](const char* groups, const char* other) {
    return Space(SpaceSpec{{{"block_size_x", Expression(groups)},
                            {"tile_size_x", Expression("[1, 2, 4, 8]")},
                            {other, Expression("[0, 1]")}}},
                 {});
  };
  const Space taught = space_of("[32, 64, 128, 256, 512, 1024]", "padded");
  const Space fresh = space_of("[64, 256, 1024]", "staged");
  for (const int best_tile : {0, 3}) {
    const Landscape time = [&](const Point& point) {
      return 7.0 - point[0] + std::abs(point[1] - best_tile);
    };
    const auto trials = search(*make_strategy("exhaustive", taught, {}), taught, time, 99);
    SearchSettings settings{.device_type = "gpu", .preferences = std::vector<Preference>()};
    settings.preferences = {{"gpu", "", learn_preference(taught, settings, trials)},
                            {"cpu", "", std::vector<float>(TraitEncoder::width, -9)}};
    const Point first = make_strategy("model", fresh, settings)->ask(1).at(0);
    CHECK(first[0] == 2);
    CHECK(first[1] == best_tile);
  }
}

TEST_CASE("the shipped preferences are whole, and know both types of device") {
  std::set<std::string> types;
  for (const Preference& preference : shipped_preferences()) {
    CHECK(preference.weights.size() == TraitEncoder::width);
    types.insert(preference.device_type);
  }
  CHECK(types == std::set<std::string>{"cpu", "gpu"});
}

TEST_CASE("misleading priors leave half of a small budget to the model") {
  const Space space = grid(8, "[0, 1]");
  std::vector<Prior> priors;
  for (std::size_t index = 0; index < 4; ++index) {
    Point winner(8, 0);
    winner[index] = 1;
    priors.push_back({{winner, Status::ok, 1}, {Point(8, 1), Status::ok, 2}});
  }
  const auto opening = make_strategy("model", space, {.priors = priors})->ask(4);
  const auto limited = make_strategy("model", space, {.priors = priors, .trial_budget = 4})->ask(4);
  CHECK(std::ranges::mismatch(opening, limited).in1 - opening.begin() == 2);
}

TEST_CASE("a prior helps, and a reversed one costs little") {
  const Space space = grid(7, "range(6)");
  const Landscape elsewhere = [](const Point& point) {
    return 3 * bowl(6)(point) + 0.2 * point[1];
  };
  const Landscape reversed = [](const Point& point) { return 1 / bowl(6)(point); };
  const Prior useful = prior_from(space, elsewhere, 80);
  const Prior misleading = prior_from(space, reversed, 80);
  CHECK(mean_best(space, bowl(6), 12) > 1.3);
  CHECK(mean_best(space, bowl(6), 12, {.priors = {useful}}) < 1.05);
  CHECK(mean_best(space, bowl(6), 60, {.priors = {misleading}}) <
        mean_best(space, bowl(6), 48) + 0.05);

  SUBCASE("the useful one is found among many") {
    std::vector<Prior> priors(10, Prior(misleading.begin(), misleading.begin() + 8));
    priors.push_back(useful);
    CHECK(mean_best(space, bowl(6), 20, {.priors = priors}) < 1.1);
  }
}

TEST_CASE("a prior's points are advice: never results, and never invalid picks") {
  const Space space = grid(2, "range(4)", {"p0 != p1"});
  const std::vector<Prior> priors = {
      {}, {{{0, 1}, Status::crash}}, {{{2, 2}, Status::ok, 1}, {{3, 0}, Status::ok, 2}}};
  const auto trials =
      search(*make_strategy("model", space, {.priors = priors}), space, bowl(4), 99);
  CHECK(trials.size() == 12);
  CHECK(trials.front().point == Point{3, 0});
}

TEST_CASE("it goes on from tens of thousands of told trials") {
  const Space space = grid(8, "range(8)");
  const auto strategy = make_strategy("model", space, {});
  for (const Point& point : make_strategy("random", space, {})->ask(20'000)) {
    strategy->tell(measure(bowl(8), point));
  }
  CHECK(best_of(search(*strategy, space, bowl(8), 20), bowl(8)) < 1.03);
}
