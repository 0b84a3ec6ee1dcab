#include "ocltune/device/event_clock.hpp"

#include <doctest/doctest.h>

#include "ocltune/device/session.hpp"

namespace ocltune {
namespace {

TEST_CASE("the host's clock bounds the device's on both sides") {
  CHECK(believable_ms({0.002, 0.01, 0.05}) == 0.002);
  // The host waited for a core, or the driver compiled.
  CHECK(believable_ms({0.002, 0.01, 40}) == 0.002);
  CHECK(believable_ms({0.002, 900, 901}) == 0.002);

  CHECK(believable_ms({1e-6, 3e-6, 0.05}) == 0.05);
  CHECK(believable_ms({-3, 0, 0.05}) == 0.05);
  CHECK(believable_ms({0.9, 0.9, 900}) == 900);
  CHECK(believable_ms({5, 5, 1}) == 0);
}

TEST_CASE("PoCL's events are useful") {
  CHECK(has_useful_events(Session(select_device("cpu")).queue()));
}

}  // namespace
}  // namespace ocltune
