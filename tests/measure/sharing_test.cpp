#include <doctest/doctest.h>

#include "ocltune/device/location.hpp"
#include "ocltune/measure/pool/calibration.hpp"

namespace ocltune {
namespace {

TEST_CASE("twin cards are apart; one card, or a host's CPU and anything on that host, are not") {
  const Location card{"a", "0000:17:00"};
  const Location cpu{"a", "0 pthread", true};
  CHECK(share_hardware(card, card));
  CHECK_FALSE(share_hardware(card, {"a", "0000:65:00"}));
  CHECK_FALSE(share_hardware(card, {"b", "0000:17:00"}));
  CHECK(share_hardware(cpu, {"a", "1 basic", true}));
  CHECK(share_hardware(card, cpu));
  CHECK_FALSE(share_hardware(cpu, {"b", "0 pthread", true}));
}

TEST_CASE("calibration forgives a stall, and names a replica that stays an outlier") {
  Calibration calibration;
  CHECK_FALSE(calibration.is_due(0));
  calibration.use({}, [](const Trial& trial) { return *trial.time_ms; });
  CHECK(calibration.is_due(0));
  calibration.record(0, {.time_ms = 30});
  CHECK_FALSE(calibration.is_outlier(0));
  calibration.record(1, {.time_ms = 10});
  calibration.record(2, {.time_ms = 11});
  calibration.record(3, {.time_ms = 25});
  CHECK(calibration.is_due(3));
  calibration.record(3, {.time_ms = 10.5});
  CHECK_FALSE(calibration.is_outlier(3));
  for (int tries = 1; tries < 3; ++tries) {
    CHECK(calibration.is_due(0));
    calibration.record(0, {.time_ms = 21});
  }
  CHECK_FALSE(calibration.is_due(0));
  CHECK(calibration.is_outlier(0));
  CHECK(calibration.fault(0) == "it runs the default 2.0x slower than the others");
}

TEST_CASE("a default that fails counts against a replica only if it works on another") {
  Calibration calibration;
  calibration.use({}, [](const Trial& trial) { return *trial.time_ms; });
  calibration.record(0, {.status = Status::launch_error, .detail = "no licence"});
  CHECK_FALSE(calibration.is_outlier(0));
  calibration.record(1, {.time_ms = 10});
  CHECK(calibration.fault(0) == "the default fails there (launch_error: no licence)");
  CHECK(calibration.is_outlier(0));
}

}  // namespace
}  // namespace ocltune
