#include "ocltune/measure/pool/deadlines.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

TEST_CASE("deadlines follow what has been measured, unless the user sets them") {
  const StageNotice running{Stage::run};
  const StageNotice building{Stage::build};
  Deadlines adaptive({}, Problem{});
  const double blind_ms = adaptive.stage_ms(running, false);
  adaptive.set_pace(1, 4);
  CHECK(adaptive.stage_ms(running, false) == 2000);
  CHECK(adaptive.stage_ms(running, true) == blind_ms);
  adaptive.set_pace(500, 8000);
  CHECK(adaptive.stage_ms(running, false) == 24'000);
  CHECK(adaptive.would_wait_longer({.status = Status::timeout, .bound_ms = 2000}));
  adaptive.saw_build(15'000);
  CHECK(adaptive.stage_ms(building, false) == 150'000);

  Deadlines fixed({.run_seconds = 5, .build_seconds = 7}, Problem{});
  fixed.set_pace(500, 8000);
  CHECK(fixed.stage_ms(running, true) == 5000);
  CHECK(fixed.stage_ms(building, false) == 7000);
}

}  // namespace
}  // namespace ocltune
