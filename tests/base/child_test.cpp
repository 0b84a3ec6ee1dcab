#include "ocltune/base/child.hpp"

#include <doctest/doctest.h>

#include <csignal>

namespace ocltune {
namespace {

TEST_CASE("where SIGCHLD is ignored, a failure is no success, and children do not inherit that") {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const ProgramResult failed = run_program({"false"}, "");
  const ProgramResult child = run_program({"grep", "SigIgn", "/proc/self/status"}, "");
  CHECK((std::signal(SIGCHLD, before) == SIG_IGN));
  CHECK(failed.wait_status != 0);
  const auto ignored = std::stoull(child.output.substr(child.output.find(':') + 1), nullptr, 16);
  CHECK((ignored >> (SIGCHLD - 1) & 1) == 0);
}

}  // namespace
}  // namespace ocltune
