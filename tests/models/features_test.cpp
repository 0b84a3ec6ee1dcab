#include "ocltune/models/features.hpp"

#include <doctest/doctest.h>

#include <algorithm>

using namespace ocltune;
using doctest::Approx;

namespace {

float feature(const FeatureEncoder& encoder, const std::string& name, const Point& point) {
  const auto found = std::ranges::find(encoder.features(), name, &Feature::name);
  return encoder.encode(point).at(found - encoder.features().begin());
}

}  // namespace

TEST_CASE("a constant gives no feature, and words give one category") {
  const FeatureEncoder encoder({{"fixed", {4}}, {"variant", {"a", "b", 3}}});
  REQUIRE(encoder.features().size() == 1);
  CHECK(encoder.features()[0].categorical);
}

TEST_CASE("numbers are placed by differences or by ratios, as their list is spaced") {
  const FeatureEncoder encoder({{"steps", {10, 30, 20}}, {"doubles", {1, 2, 4, 8, 16}}});
  CHECK(feature(encoder, "steps position", {2, 2}) == Approx(0));
  CHECK(feature(encoder, "doubles position", {2, 2}) == Approx(0));
  CHECK(feature(encoder, "steps position", {1, 0}) == Approx(0.5));
}

TEST_CASE("powers of two are marked where a list has others too") {
  const FeatureEncoder encoder({{"tile", {1, 2, 3, 4}}});
  CHECK(feature(encoder, "tile is a power of two", {2}) <
        feature(encoder, "tile is a power of two", {3}));
}

TEST_CASE("the work-group is guessed from names, unless it is stated") {
  const std::vector<Parameter> parameters = {
      {"BLOCK_SIZE_Y", {1, 4}}, {"BLOCK_SIZE_X", {8, 24}}, {"tile_size_x", {1, 2}}};
  CHECK(guess_work_group_size(parameters)({1, 1, 1}) == 96);
  CHECK(guess_work_group_width(parameters)({1, 1, 1}) == 24);
  CHECK_FALSE(guess_work_group_size({{"tile", {1, 2}}}));
  CHECK(feature(FeatureEncoder(parameters), "work-group fill", {1, 1, 1}) == Approx(-0.25));
  const FeatureEncoder stated(parameters, [](const Point&) { return 64; });
  CHECK(feature(stated, "work-group fill", {1, 1, 1}) == 0);
}
