#include <doctest/doctest.h>

#include "cli/kernel_problem.hpp"

namespace ocltune::testing {
namespace {

TEST_CASE("a trial for which the objective has no value is still a measurement") {
  const Workspace folder;
  folder.write("p.json", R"({"parameters": {"X": [0, 1, 2]}, "command": ["echo", "1{X}"]})");
  const auto scored = folder.result({"tune", "p.json", "--objective", "time_ms / X"});
  CHECK(scored["best"]["config"]["X"] == 2);
  for (const auto& trial : scored["trials"]) CHECK(trial["status"] == "ok");

  const auto plain = folder.result({"tune", "p.json"});
  CHECK(plain["best"]["config"]["X"] == 0);
  for (const auto& trial : plain["trials"]) CHECK(trial["reused"] == true);

  check_says(folder.ocltune({"tune", "p.json", "--objective", "time_ms / (0 * X)"}), 2,
             {"no value for any trial", "zero"});
  CHECK(folder.result({"best", "p.json"})["config"]["X"] == 0);
}

}  // namespace
}  // namespace ocltune::testing
