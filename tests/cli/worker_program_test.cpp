#include <doctest/doctest.h>

#include <csignal>

#include "cli/affine_problem.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/library/problem_builder.hpp"
#include "ocltune/tuner/tuning/tune.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

constexpr const char* fast_but_failing =
    R"({"parameters": {"MODE": [0, 1]}, "command": ["sh", "-c", "echo $((9 - $0)); exit $0", "{MODE}"]})";

TEST_CASE("a program that cannot be a worker names one that can, even while it ignores SIGCHLD") {
  const Workspace space;
  ProblemBuilder builder("named");
  builder.merge_json(fast_but_failing);
  TuneSettings settings{.store = space.store()};
  CHECK_THROWS_AS(tune(builder.build(), settings), Error);

  settings.pool.worker_program = build_path("ocltune");
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const TuneResult result = tune(builder.build(), settings);
  CHECK((std::signal(SIGCHLD, before) == SIG_IGN));
  CHECK(result.trials.at(1).status == Status::launch_error);
  CHECK(result.best.value().config.at("MODE") == Value(0));
}

TEST_CASE("a command that exits with 1 does not win where SIGCHLD is inherited as ignored") {
  const Workspace space;
  const auto result = space.result({"tune", space.write("p.json", fast_but_failing)},
                                   {"env", "--ignore-signal=CHLD"});
  CHECK(status_by_mode(result) == std::map<int, std::string>{{0, "ok"}, {1, "launch_error"}});
}

TEST_CASE("the caller's fingerprint takes the place of the program's") {
  const auto fingerprints = [](const char* text) {
    ProblemBuilder builder("own");
    builder.parameter("X", {1, 2});
    builder.workload({.name = "own"});
    if (text != nullptr) builder.fingerprint(text);
    return builder.build().fingerprints;
  };
  CHECK(fingerprints("version 1") == fingerprints("version 1"));
  CHECK(fingerprints("version 1") != fingerprints("version 2"));
  CHECK(fingerprints("version 1").find(fingerprints(nullptr)) == std::string::npos);
}

}  // namespace
}  // namespace ocltune::testing
