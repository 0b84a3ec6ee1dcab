#include "ocltune/space/space.hpp"

#include <doctest/doctest.h>

#include <set>

#include "make_spec.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using testing::make_spec;
using testing::Named;
using Texts = std::vector<std::string>;

Texts configs(const Space& space) {
  Texts texts;
  space.for_each([&](const Point& point) {
    texts.push_back(to_text(space.config(point)));
    return true;
  });
  return texts;
}

void check_refused(const SpaceSpec& spec, const char* message) {
  CHECK_THROWS_WITH_AS(Space(spec, {{"rows", 64}}), doctest::Contains(message), Error);
}

/// P0, P1, ...
std::vector<Named> alike(int count, const std::string& values) {
  std::vector<Named> parameters(count, {"", values});
  for (int i = 0; i < count; ++i) parameters[i].name = "P" + std::to_string(i);
  return parameters;
}

std::string joined(int count, const std::string& between) {
  std::string text = "P0";
  for (int i = 1; i < count; ++i) text += between + "P" + std::to_string(i);
  return text;
}

std::size_t distinct_valid_samples(const SpaceSpec& spec, const Space& space, int samples) {
  Random random(1);
  std::set<Point> points;
  for (int i = 0; i < samples; ++i) {
    const Point point = space.sample(random);
    if (!broken_constraint(spec, {}, space.config(point))) points.insert(point);
  }
  return points.size();
}

TEST_CASE("sizes and defines shape a space, and repeated values are dropped") {
  const SpaceSpec spec =
      make_spec({{"A", "[1, 2] + [2, HALF]"}, {"B", "[1, 2]"}}, {"BYTES <= 8"},
                {{"BYTES", "4 * AREA"}, {"AREA", "A * B"}, {"HALF", "rows // 2"}});
  const Space space(spec, {{"rows", 64}});
  CHECK(space.parameters()[0].values == std::vector<Value>{1, 2, 32});
  CHECK(configs(space) == Texts{"A=1 B=1", "A=1 B=2", "A=2 B=1"});
  CHECK(space.count().combinations == 6);
  CHECK(space.point({{"A", 32.0}, {"B", 1}}) == Point{2, 0});
  CHECK_FALSE(space.point({{"A", 3}, {"B", 1}}));
  CHECK_FALSE(space.point({{"A", 1}, {"C", 1}}));
  CHECK_FALSE(space.contains({0, 7}));
  CHECK(full_scope(spec, {{"rows", 64}}, {{"A", 3}, {"B", 5}}).at("BYTES") == 60);
  CHECK(broken_constraint(spec, {{"rows", 64}}, {{"A", 3}, {"B", 5}}) == "BYTES <= 8");
}

TEST_CASE("a parameter that is switched off keeps its first value") {
  const Space space(
      make_spec({{"A", "[1, 2]", "B == 2"}, {"B", "[1, 2]", "V == 'on'"}, {"V", "['off', 'on']"}}),
      {});
  CHECK(configs(space) == Texts{"A=1 B=1 V=off", "A=1 B=1 V=on", "A=1 B=2 V=on", "A=2 B=2 V=on"});
  CHECK(space.canonical({1, 1, 0}) == Point{0, 0, 0});
  CHECK(space.neighbours({1, 1, 1}) == std::vector<Point>{{0, 1, 1}, {0, 0, 1}, {0, 0, 0}});
}

TEST_CASE("a point where something has no result is left out, whatever the order") {
  const std::vector<Named> parameters = {{"A", "[4, 5]"}, {"B", "[0, 2]"}};
  for (const Texts& constraints :
       {Texts{"B != 0", "A % B == 0"}, Texts{"A % B == 0", "B != 0"}, Texts{"A % B == 0"}}) {
    CHECK(configs(Space(make_spec(parameters, constraints), {})) == Texts{"A=4 B=2"});
  }
  CHECK(Space(make_spec(parameters, {"B == 0 or A % B == 0"}), {}).count().valid == 3);
  CHECK(Space(make_spec(parameters, {}, {{"STEP", "A // B"}}), {}).count().valid == 2);
  const SpaceSpec guarded_later = make_spec({{"A", "['auto', 1, 2]"}}, {"A < 2", "A != 'auto'"});
  CHECK(Space(guarded_later, {}).count().valid == 1);
  CHECK(broken_constraint(guarded_later, {}, {{"A", "auto"}}) == "A != 'auto'");
}

TEST_CASE("a space without parameters has one point") {
  const Space space(make_spec({}, {"1 < 2"}), {});
  Random random;
  CHECK(space.listing()->size() == 1);
  CHECK(space.count().valid == 1);
  CHECK(space.contains(space.sample(random)));
}

TEST_CASE("a bad space is refused with the cause") {
  check_refused(make_spec({{"TILE", "[1]"}}, {"TILES > 0"}), "did you mean 'TILE'?");
  check_refused(make_spec({{"2D", "[1]"}}), "'2D' cannot name a parameter");
  check_refused(make_spec({{"in", "[1]"}}), "'in' cannot name");
  check_refused(make_spec({{"rows", "[1]"}}), "both a size and a parameter");
  check_refused(make_spec({{"A", "[]"}}), "parameter A: needs a list");
  check_refused(make_spec({{"A", "[[1]]"}}), "a number or a word");
  check_refused(make_spec({{"A", "range(70000)"}}), "limit of 65535");
  check_refused(make_spec(alike(256, "range(99)")), "limit of 10^300");
  check_refused(make_spec(alike(300, "[1]")), "limit of 256");
  check_refused(make_spec({{"A", "[1]"}, {"B", "[A]"}}), "cannot depend on 'A'");
  check_refused(make_spec({}, {}, {{"X", "Y"}, {"Y", "X"}}), "cycle: X -> Y -> X");
  check_refused(make_spec({{"A", "[1, 2]", "X"}}, {}, {{"X", "A > 1"}}), "cycle: A -> X -> A");
  check_refused(make_spec({{"V", "['a', 'b']"}}, {"V == 'a' or V < 2"}), "different kinds");
}

TEST_CASE("the constraint that leaves nothing is named") {
  const std::vector<Named> parameters = {{"A", "range(9)"}, {"B", "range(9)"}};
  check_refused(make_spec(parameters, {"A > 1", "A * B > 99", "B > 1"}),
                "'A * B > 99' leaves no configuration;");
  check_refused(make_spec(parameters, {"A > B", "B > A", "B > 1"}),
                "'B > A' leaves no configuration that also");
  check_refused(make_spec(parameters, {"rows > 99"}), "'rows > 99' leaves no");
  check_refused(make_spec(parameters, {"A / (B - B)"}), "division by zero");
  check_refused(make_spec(alike(22, "range(8)"), {joined(22, "+") + " > 500"}), "> 500' leaves no");
}

TEST_CASE("independent groups are counted exactly beyond 2^64") {
  Texts constraints;
  for (int i = 0; i < 20; ++i) {
    constraints.push_back("P" + std::to_string(i) + " < P" + std::to_string(39 - i));
  }
  const SpaceSpec spec = make_spec(alike(40, "range(5)"), constraints);
  const Space space(spec, {});
  CHECK(space.count().exact);
  CHECK(space.count().valid == 1e20);
  CHECK(space.listing() == nullptr);
  CHECK(distinct_valid_samples(spec, space, 100) == 100);
  int visited = 0;
  space.for_each([&](const Point& point) { return space.contains(point) && ++visited < 1000; });
  CHECK(visited == 1000);
}

TEST_CASE("a few valid points among 10^33 are listed in order") {
  const Space space(make_spec(alike(22, "range(32)"), {joined(22, " == ")}), {});
  REQUIRE(space.listing() != nullptr);
  REQUIRE(space.listing()->size() == 32);
  CHECK((*space.listing())[5] == Point(22, 5));
}

TEST_CASE("one valid point in 10^9 is found, estimated and sampled with variety") {
  // The true counts are coefficients of (1 + x + ... + x^7)^22.
  for (const auto& test : {std::pair(" >= 138", 22111210311.0), {" == 138", 12781347711.0}}) {
    const SpaceSpec spec = make_spec(alike(22, "range(8)"), {joined(22, "+") + test.first});
    const Space space(spec, {});
    CHECK_FALSE(space.count().exact);
    CHECK(space.count().valid > test.second / 4);
    CHECK(space.count().valid < test.second * 4);
    CHECK(distinct_valid_samples(spec, space, 300) > 290);
  }
}

TEST_CASE("samples of a listed space are uniform") {
  const Space space(make_spec({{"A", "range(4)"}, {"B", "range(4)"}}, {"B <= A"}), {});
  Random random(1);
  std::map<Point, int> counts;
  for (int i = 0; i < 10'000; ++i) ++counts[space.sample(random)];
  CHECK(counts.size() == 10);
  for (const auto& entry : counts) CHECK(std::abs(entry.second - 1000) < 130);
}

TEST_CASE("a space of given points holds each once") {
  PointList points(2);
  for (const Point& point : {Point{1, 0}, Point{0, 0}, Point{1, 0}, Point{1, 1}}) {
    points.push_back(point);
  }
  const Space space({{"A", {1, 2}}, {"B", {"x", "y"}}}, points);
  CHECK(configs(space) == Texts{"A=2 B=x", "A=1 B=x", "A=2 B=y"});
  CHECK_FALSE(space.contains({0, 1}));
  CHECK(space.neighbours({1, 0}) == std::vector<Point>{{0, 0}, {1, 1}});
}

}  // namespace
}  // namespace ocltune
