#include <doctest/doctest.h>

#include <limits>

#include "ocltune/problem/output.hpp"

using namespace ocltune;

namespace {

bool passes(Scalar scalar, const std::vector<double>& actual, const std::vector<double>& expected,
            std::optional<Tolerance> tolerance = {}) {
  const auto bytes = [&](const std::vector<double>& numbers) {
    std::string all;
    for (const double number : numbers) all += encode(scalar, number);
    return all;
  };
  return !find_mismatch({"out", {scalar}, bytes(actual), bytes(expected), tolerance});
}

}  // namespace

TEST_CASE("one wrong element of any type fails, wherever it is") {
  for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
    const auto scalar = static_cast<Scalar>(index);
    INFO(scalar_name(scalar));
    const std::vector<double> right(5000, 50);
    CHECK(passes(scalar, right, right));
    for (const std::size_t at : {0, 2345, 4999}) {
      std::vector<double> wrong = right;
      wrong[at] += scalar == Scalar::f64 ? 1e-6 : scalar == Scalar::f32 ? 0.05 : 1;
      CHECK_FALSE(passes(scalar, wrong, right));
    }
  }
}

TEST_CASE("rounding passes at any scale, even in a sum that cancels") {
  for (const double scale : {1e-12, 1.0, 1e12}) {
    CHECK(passes(Scalar::f32, {scale * 1.00005, scale, scale * 1e-5}, {scale, scale, 0}));
    CHECK_FALSE(passes(Scalar::f32, {scale, scale, scale * 0.01}, {scale, scale, 0}));
  }
  CHECK(passes(Scalar::f16, {1.002}, {1}));
  CHECK(passes(Scalar::f64, {1 + 1e-12}, {1}));
  CHECK_FALSE(passes(Scalar::f32, {1e9, 1, 1.1}, {1e9, 1, 1}));
}

TEST_CASE("NaN and infinity match only themselves") {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  constexpr double infinity = std::numeric_limits<double>::infinity();
  CHECK(passes(Scalar::f32, {-nan, infinity, -0.0}, {nan, infinity, 0}));
  CHECK_FALSE(passes(Scalar::f32, {nan}, {1}, Tolerance{1e30, 1e30}));
  CHECK_FALSE(passes(Scalar::f32, {1}, {nan}));
  CHECK_FALSE(passes(Scalar::f32, {1e38}, {infinity}));
  CHECK_FALSE(passes(Scalar::f32, {-infinity}, {infinity}));
}

TEST_CASE("a stated tolerance replaces the default, for integers too") {
  CHECK(passes(Scalar::u8, {101}, {100}, Tolerance{.absolute = 1}));
  CHECK_FALSE(passes(Scalar::u8, {102}, {100}, Tolerance{.absolute = 1}));
  CHECK(passes(Scalar::f32, {105}, {100}, Tolerance{.relative = 0.1}));
  CHECK_FALSE(passes(Scalar::f32, {1.000001}, {1}, Tolerance{}));
}
