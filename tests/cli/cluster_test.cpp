#include "cli/launched_command.hpp"

namespace ocltune::testing {
namespace {

TEST_CASE("no worker waits for the slowest trial") {
  // X=1 ends only once every other configuration has begun.
  const LaunchedCommand problem("", R"sh(
    while [ $X = 1 ] && [ $(cut -d' ' -f2 runs | sort -u | wc -l) != 12 ]; do sleep 0.02; done)sh");
  problem.check_complete(problem.tune(2, {"--json", "--strategy=exhaustive"}));
}

TEST_CASE("a worker that is pre-empted or killed is no fault of its candidate") {
  std::string blow;
  SUBCASE("the step is killed") { blow = "kill -KILL $RELAY; sleep 5"; }
  SUBCASE("the command notices first") { blow = "kill -TERM $RELAY; exit 143"; }
  // Twice, as a crash would be stored then.
  const LaunchedCommand problem(
      "", "if [ $X = 7 ] && [ $(grep -c ' 7$' runs) -le 2 ]; then " + blow + "; fi");
  const Outcome outcome = problem.tune(2);
  const auto workers = problem.check_complete(outcome)["workers"];
  CHECK(std::ranges::count_if(workers, [](const auto& one) { return one["lost"] == true; }) == 2);
  CHECK(outcome.says("Lost worker"));
}

TEST_CASE("a trial that passes from one dead worker to the next is no crash") {
  // All six steps end at once, and their launchers one after another.
  const LaunchedCommand problem(R"sh(
    if mkdir first$WORKER; then
      sh -c 'echo $$ >> relays; exec "$@"' - "$@"
      [ -e victim$WORKER ] || sleep 0.$((2 + WORKER))
      exit
    fi
    sleep 1)sh",
                                R"sh(
    kinds() { cut -d' ' -f$1 runs | sort -u | wc -l; }
    if [ $X = 7 ] && mkdir once; then
      until [ $(kinds 1) = 6 ] && [ $(kinds 2) = 12 ]; do sleep 0.02; done
      touch victim$WORKER; sleep 0.2; kill -KILL $(cat relays); sleep 5
    fi)sh");
  problem.check_complete(problem.tune(6));
}

TEST_CASE("the only worker's replacement gets its further tries at the default") {
  const LaunchedCommand problem("", R"(
    if [ $X = 7 ] && mkdir lost; then kill -KILL $RELAY; sleep 5; fi
    if [ $X = 0 ] && [ -e lost ] && mkdir noisy; then factor=3; fi)");
  problem.check_complete(problem.tune(1));
}

TEST_CASE("a step that is suspended for longer than the deadline is no timeout") {
  const LaunchedCommand problem("", R"(
    if [ $X = 7 ] && mkdir once; then kill -STOP $RELAY; sleep 3.3; kill -CONT $RELAY; sleep 5; fi)");
  problem.check_complete(problem.tune(1, {"--json", "--timeout=2s"}));
}

TEST_CASE("a candidate that crashes its worker, or its whole step, or hangs, is blamed") {
  const LaunchedCommand problem("", R"(
    case $X in 1) kill -SEGV $PPID;; 2) kill -KILL $RELAY; sleep 5;; 3) sleep 60;; esac)");
  problem.check_complete(problem.tune(2, {"--json", "--timeout=1s"}),
                         {{1, Status::crash}, {2, Status::crash}, {3, Status::timeout}});
}

TEST_CASE("a worker that stays queued holds nothing up, and is cancelled at the end") {
  const LaunchedCommand problem(R"(
    if [ $WORKER = 0 ]; then trap 'touch cancelled; exit' TERM; touch queued; sleep 900 & wait; fi
    until [ -e queued ]; do sleep 0.01; done)",
                                "");
  CHECK(problem.check_complete(problem.tune(2))["workers"].size() == 1);
  CHECK(std::filesystem::exists(problem.path("cancelled")));
}

TEST_CASE("a slow or broken node is named, and nothing of it stays, even if it came first") {
  std::string fault;
  std::string words;
  SUBCASE("slow") { fault = "factor=3", words = "3.0x slower"; }
  SUBCASE("slow for the default, and failing otherwise") {
    fault = "factor=2; [ $X = 0 ] || exit 1", words = "2.0x slower";
  }
  // The others start after worker 0's third run, and its fourth ends after theirs.
  const LaunchedCommand problem(
      "while [ $WORKER != 0 ] && [ $(cat runs | wc -l) -lt 4 ]; do sleep 0.01; done", R"(
      if [ $WORKER = 0 ]; then
        while [ $(wc -l < runs) -ge 4 ] && [ $(grep -vc '^0' runs) -lt 2 ]; do sleep 0.01; done
        [ $(wc -l < runs) -lt 4 ] || sleep 0.3
        )" + fault + "\nelse sleep 0.03; fi");
  const Outcome outcome = problem.tune(3);
  const auto workers = problem.check_complete(outcome)["workers"];
  CHECK(workers[0]["name"].get<std::string>().starts_with("worker 0 on "));
  CHECK(workers[0]["outlier"].get<std::string>().find(words) != std::string::npos);
  CHECK(workers[0]["trials"] == 0);
  CHECK(workers[1]["outlier"].is_null());
}

TEST_CASE("a node on which the default fails is set aside") {
  const LaunchedCommand problem(
      "while [ $WORKER = 1 ] && ! [ -e runs ]; do sleep 0.01; done",
      "[ $WORKER = 0 ] || exit 9; until grep -q '^1' runs; do sleep 0.01; done; sleep 0.04");
  const Outcome outcome = problem.tune(2, {});
  INFO(outcome.output, outcome.errors);
  CHECK(outcome.says("set aside worker 1"));
  CHECK(outcome.says("the default fails there"));
  CHECK(outcome.says("12 ok"));
}

TEST_CASE("the finalists are timed together on one worker") {
  const LaunchedCommand problem("", "sleep 0.02; echo $((10 + (X - 5) * (X - 5))).000$$; exit");
  problem.check_complete(problem.tune(4));
  const auto runs = problem.runs();
  std::map<int, int> runs_by_x;
  for (auto run = runs.rbegin(); run != runs.rend() && run->first == runs.back().first; ++run) {
    ++runs_by_x[run->second];
  }
  CHECK(runs_by_x[0] >= 3);
  CHECK(runs_by_x[5] >= 3);
  CHECK(runs_by_x[4] + runs_by_x[6] >= 3);
}

TEST_CASE("the finals of a few long runs fit into the time budget") {
  const LaunchedCommand problem("", "sleep 0.5; echo 10.000$$; exit");
  const auto result = problem.result({"tune", "problem.json", "--budget=4s"}, {"WORKER=0"});
  CHECK(problem.runs().size() <= 8);
  CHECK_FALSE(result["speedup"].is_null());
}

}  // namespace
}  // namespace ocltune::testing
