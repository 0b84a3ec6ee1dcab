#include "cli/kernel_problem.hpp"
#include "cli/launched_command.hpp"
#include "cli/scale_problem.hpp"
#include "ocltune/base/version.hpp"

namespace ocltune::testing {
namespace {

namespace fs = std::filesystem;

/// Takes the problem's folder away before the first worker starts.
const std::string hiding_launcher =
    "sh -c 'mv home gone 2>/dev/null; cd /; echo Welcome; echo queued >&2; exec \"$@\"' launcher";

TEST_CASE("a kernel's source and data reach a chatty node, from a coordinator with no device") {
  const Workspace space;
  fs::create_directories(space.path("home"));
  fs::create_directories(space.path("no_drivers"));
  space.write("home/add.h", "#define STEP 1\n");
  space.write("home/add.cl", R"(#include "add.h"
    kernel void add(global const uchar* in, global uchar* out, int fault) {
      out[get_global_id(0)] = in[get_global_id(0)] + STEP + (fault == 1);
      if (fault == 2) out[1L << 44] = 0;
    })");
  space.write("home/in.raw", "abcd");
  space.write("home/out.raw", "bcde");
  space.write("home/add.json", R"({"source": "add.cl", "parameters": {"FAULT": [0, 1, 2]},
    "buffers": {"in": {"type": "uchar", "count": 4, "fill": "in.raw"},
                "out": {"type": "uchar", "count": 4, "output": true, "expect": "out.raw"}},
    "launches": [{"kernel": "add", "args": ["in", "out", {"int": "FAULT"}], "global": [4]}]})");
  const auto result = space.result(
      {"tune", "home/add.json", "--launcher", "env -u OCL_ICD_VENDORS " + hiding_launcher},
      {"OCL_ICD_VENDORS=" + space.path("no_drivers")});
  std::map<int, std::string> statuses;
  for (const auto& trial : result["trials"]) statuses[trial["config"]["FAULT"]] = trial["status"];
  CHECK(statuses == std::map<int, std::string>{{0, "ok"}, {1, "wrong_result"}, {2, "crash"}});
  CHECK_FALSE(fs::exists(space.path("home")));
  // The crash has cost no place in the queue.
  CHECK(result["workers"].size() == 1);
}

TEST_CASE("a command's program and what it depends on travel too") {
  const Workspace space;
  fs::create_directories(space.path("home/problem"));
  space.write("home/table", "7\n3\n9\n");
  fs::permissions(space.write("home/problem/look", "#!/bin/sh\nsed -n $1p ../table\n"),
                  fs::perms::owner_all);
  space.write("home/problem/look.json", R"({"parameters": {"ROW": [1, 2, 3]},
    "command": ["./look", "{ROW}"], "depends": ["../table"]})");
  fs::create_directories(space.path("tmp"));
  const auto result =
      space.result({"tune", "home/problem/look.json", "--workers=2", "--launcher", hiding_launcher},
                   {"TMPDIR=" + space.path("tmp")});
  CHECK(result["best"]["time_ms"] == 3);
  CHECK(fs::is_empty(space.path("tmp")));
}

TEST_CASE("a launcher that cannot start gives its error once") {
  const LaunchedCommand problem("echo \"job 1$WORKER: no such partition\" >&2; exit 1", "");
  const Outcome outcome = problem.tune(8);
  check_says(outcome, 2, {"launcher", "exit status 1"});
  CHECK(occurrences(outcome.errors, "no such partition") == 1);
  CHECK_FALSE(fs::exists(problem.store()));
  check_says(problem.ocltune({"tune", "problem.json", "--launcher=sruun -n1", "--workers=8"}), 2,
             {"--launcher", "'sruun'"});
  check_says(problem.ocltune({"tune", "problem.json", "--launcher=srun | tee"}), 2, {"--launcher"});
  check_says(problem.ocltune({"tune", "problem.json", "--launcher=env", "--worker-program=/none"}),
             2, {"/none"});
}

TEST_CASE("a worker of another version is refused") {
  const std::string other(version().size(), '9');
  const LaunchedCommand problem(
      "\"$@\" < /dev/null | LC_ALL=C sed 's/" + std::string(version()) + "/" + other + "/'; exit",
      "");
  check_says(problem.tune(2), 2, {"ocltune " + other, std::string(version())});
}

TEST_CASE("--device takes a list, and gives each kind its own best") {
  const Workspace space;
  const std::string problem = write_scale_problem(space);
  const std::vector<std::string> two_kinds = {"POCL_DEVICES=pthread basic"};
  const auto result = space.result({"tune", problem, "--device", "pthread, basic"}, two_kinds);
  REQUIRE(result["other_kinds"].size() == 1);
  for (const auto& kind : {result, result["other_kinds"][0]}) {
    const std::string name = kind["device"]["name"];
    CHECK(space.result({"best", problem, "--device", name}, two_kinds)["match"] == "exact");
  }
  CHECK(result["device"]["name"] != result["other_kinds"][0]["device"]["name"]);
  check_says(space.ocltune({"tune", problem, "--device=0,9"}, two_kinds), 2, {"matches '9'"});
}

}  // namespace
}  // namespace ocltune::testing
