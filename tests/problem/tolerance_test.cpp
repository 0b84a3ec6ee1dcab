#include <doctest/doctest.h>

#include <limits>
#include <random>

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

std::vector<double> normal_numbers(std::size_t count, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<double> numbers(count);
  for (double& number : numbers) number = std::normal_distribution()(random);
  return numbers;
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

TEST_CASE("a large field hides no error in a small one, at any stride or in a block") {
  constexpr std::size_t count = 40000;
  const auto check_field = [](double scale, const auto& is_small) {
    std::vector<double> right = normal_numbers(count, 1);
    std::vector<double> wrong = right;
    for (std::size_t at = 0; at < count; ++at) {
      if (!is_small(at)) continue;
      right[at] *= scale;
      wrong[at] = 1.05 * right[at];
    }
    CHECK_FALSE(passes(Scalar::f32, wrong, right));
  };
  for (const double scale : {1e-3, 1e-5, 1e-9}) {
    for (const std::size_t stride : {2, 7, 100, 3001}) {
      INFO(scale, " at a stride of ", stride);
      check_field(scale, [&](std::size_t at) { return at % stride == 1; });
    }
    check_field(scale, [](std::size_t at) { return at >= count - count / 20; });
    check_field(scale, [](std::size_t at) { return at * at % 23 == 4; });
  }
  CHECK_FALSE(passes(Scalar::f32, {1e6, 2e6, 1.05e-3}, {1e6, 2e6, 1e-3}));
}

TEST_CASE("sums that cancel keep the rounding error of their field, also among many zeros") {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    std::vector<double> right = normal_numbers(20000, seed);
    std::vector<double> rounded = normal_numbers(right.size(), seed + 100);
    for (std::size_t at = 0; at < right.size(); ++at) {
      if (seed % 2 == 1 && at % 50 != 0) right[at] = rounded[at] = 0;
      rounded[at] = right[at] + 5e-6 * rounded[at];
    }
    CHECK(passes(Scalar::f32, rounded, right));
  }
}

TEST_CASE("in place, the change counts, down to the rounding of the type") {
  const std::string before = encode(Scalar::f32, 330);
  const std::string right = encode(Scalar::f32, 330.0004);
  const auto is_wrong = [&](double value) {
    const std::string actual = encode(Scalar::f32, value);
    return find_mismatch({"t", {Scalar::f32}, actual, right, {}, {}, {}, before}).has_value();
  };
  CHECK(is_wrong(330));
  CHECK(is_wrong(330.0008));
  CHECK_FALSE(is_wrong(330.00043));
}
