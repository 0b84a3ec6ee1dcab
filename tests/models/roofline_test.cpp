#include "ocltune/models/roofline.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

PerResource numbers(std::optional<double> compute, std::optional<double> memory,
                    std::optional<double> local_memory = std::nullopt) {
  PerResource result;
  result[Resource::compute] = compute;
  result[Resource::memory] = memory;
  result[Resource::local_memory] = local_memory;
  return result;
}

TEST_CASE("the resource that takes longest sets the floor") {
  const Rates ceilings = numbers(100, 10, 50);
  const Floor by_compute = floor_of(numbers(1e9, 1e6), ceilings).value();
  CHECK(by_compute.time_ms == doctest::Approx(10));
  CHECK(by_compute.bound_by == Resource::compute);
  CHECK(floor_of(numbers(1e9, 2e8), ceilings)->bound_by == Resource::memory);
  CHECK(floor_of(numbers(1e9, 2e8, 2e9), ceilings)->time_ms == doctest::Approx(40));
}

TEST_CASE("a floor needs work, and a ceiling for all of it") {
  CHECK_FALSE(floor_of(numbers(0, 0), numbers(100, 10)));
  CHECK_FALSE(floor_of(numbers(1e9, 1e6), numbers(std::nullopt, 10)));
  CHECK(floor_of(numbers(0, 1e6), numbers(std::nullopt, 10)));
}

TEST_CASE("rates are in giga-units a second, and no share exceeds 1") {
  const Rates rates = rates_of(numbers(4e9, std::nullopt), 500);
  CHECK(rates[Resource::compute] == 8.0);
  CHECK_FALSE(rates[Resource::memory]);
  CHECK(share_of_ceiling({1}, 4) == 0.25);
  CHECK(share_of_ceiling({1}, 0.99) == 1.0);
  CHECK_FALSE(share_of_ceiling({1}, 0.5));
}

}  // namespace
}  // namespace ocltune
