#include "ocltune/analysis/comparison/break_even.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

/// A speedup of 0 stands for a failure.
std::optional<BreakEven> break_even_of(const std::map<int, double>& speedups,
                                       std::size_t device_index = 1) {
  std::vector<Comparison> sweep;
  for (const auto& [size, speedup] : speedups) {
    const ComparisonRow baseline{.device = Device{0}, .total = {1, Speedup{}}};
    ComparisonRow other{.device = Device{1}};
    if (speedup > 0) other.total.speedup = Speedup{speedup};
    sweep.push_back({{{"n", size}}, {baseline, other}, 0});
  }
  return find_break_even(sweep, "n", device_index, &ComparisonRow::total);
}

TEST_CASE("the break-even of a power law is exact") {
  const BreakEven rising = break_even_of({{1, 1 / 50.0}, {10, 0.2}, {1000, 20}}).value();
  CHECK(rising.size.value() == doctest::Approx(50));
  CHECK(rising.ends_faster);
  const BreakEven falling = break_even_of({{10, 2}, {20, 0}, {40, 0.5}}).value();
  CHECK(falling.size.value() == doctest::Approx(20));
  CHECK_FALSE(falling.ends_faster);
}

TEST_CASE("a break-even is never extrapolated, and the last crossing counts") {
  CHECK_FALSE(break_even_of({{10, 1.1}, {100, 9}}).value().size);
  const BreakEven twice = break_even_of({{1, 2}, {4, 0.5}, {16, 2}}).value();
  CHECK(twice.size.value() == doctest::Approx(8));
  CHECK(twice.crossings == 2);
}

TEST_CASE("the baseline has no break-even, nor has a device that worked at one size") {
  CHECK_FALSE(break_even_of({{10, 0.5}, {100, 2}}, 0));
  CHECK_FALSE(break_even_of({{10, 0}, {100, 2}}));
}

}  // namespace
}  // namespace ocltune
