#include "cli/launched_command.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

// What depends on the order of events is tested with fake workers, in tests/tuner/pool_test.cpp.

TEST_CASE("a worker that is pre-empted or killed is no fault of its candidate") {
  std::string blow;
  SUBCASE("the step is killed") { blow = "kill -KILL $RELAY"; }
  SUBCASE("the command notices first") { blow = "kill -TERM $RELAY; exit 143"; }
  // Twice, as a crash would be stored then.
  const LaunchedCommand problem(
      "", "if [ $X = 7 ] && [ $(grep -c ' 7$' runs) -le 2 ]; then " + blow + "; fi");
  const Outcome outcome = problem.tune(2);
  const auto workers = problem.check_complete(outcome)["workers"];
  CHECK(std::ranges::count_if(workers, [](const auto& one) { return one["lost"] == true; }) == 2);
  CHECK(outcome.says("Lost worker"));
}

TEST_CASE("a candidate that crashes its worker, or its whole step, is blamed") {
  const LaunchedCommand problem("", "case $X in 1) kill -SEGV $PPID;; 2) kill -KILL $RELAY;; esac");
  problem.check_complete(problem.tune(2), {{1, Status::crash}, {2, Status::crash}});
}

TEST_CASE("a worker's path reaches the shell behind ssh as one word") {
  const LaunchedCommand problem("", "");
  std::filesystem::permissions(problem.write("ssh", "#!/bin/sh\nshift; exec sh -c \"$*\"\n"),
                               std::filesystem::perms::owner_all);
  const std::string program = problem.path("Ann's $tools; ocltune");
  std::filesystem::create_symlink(build_path("ocltune"), program);
  problem.check_complete(problem.ocltune(
      {"tune", "problem.json", "--json", "--launcher=./ssh node%w", "--worker-program", program}));
}

}  // namespace
}  // namespace ocltune::testing
