#include <doctest/doctest.h>

#include "cli/application.hpp"
#include "cli/kernel_problem.hpp"

namespace ocltune::testing {
namespace {

using Json = nlohmann::json;

/// X=1, 2, 4 and 8 trade time for power, and X=3 is worse than X=2 in both.
void write_trade_off(const Workspace& folder) {
  folder.write("run.sh", R"(case $1 in 1) t=80 p=10;; 2) t=30 p=20;; 3) t=35 p=30;; 4) t=20 p=50;;
    8) t=10 p=120;; esac; echo "{\"time_ms\": $t, \"power_w\": $p}")");
  folder.write("p.json",
               R"({"parameters": {"X": [1, 2, 3, 4, 8]}, "command": ["sh", "run.sh", "{X}"]})");
}

std::vector<int> members_of(const Json& result) {
  std::vector<int> members;
  for (const Json& member : result["front"]["members"]) members.push_back(member["config"]["X"]);
  return members;
}

TEST_CASE("a front is found, shown, and picked from by name or by a limit") {
  const Workspace folder;
  write_trade_off(folder);
  const Json result =
      folder.result({"tune", "p.json", "--objective", "time_ms", "--objective", "power_w"});
  CHECK(members_of(result) == std::vector{8, 4, 2, 1});
  CHECK(result["best"]["config"]["X"] == 2);
  check_says(folder.ocltune({"best"}), 0, {"time_ms, power_w", "knee"});

  const auto picked = [&](const char* option, const char* text) {
    return folder.result({"best", "p.json", option, text})["config"]["X"];
  };
  CHECK(picked("--pick", "knee") == 2);
  CHECK(picked("--pick", "time_ms") == 8);
  CHECK(picked("--pick", "power_w<100") == 4);
  CHECK(picked("--pick", "power_w where time_ms < 50") == 2);
  CHECK(picked("--require", "power_w < 100") == 4);
  CHECK(picked("--objective", "power_w") == 1);
  CHECK(folder.result({"best", "p.json"})["match"] == "default");
  check_says(folder.ocltune({"best", "p.json", "--pick", "power_w < 5"}), 1, {"meets power_w < 5"});
  check_says(folder.ocltune({"best", "p.json", "--pick", "watts < 5"}), 2, {"time_ms, power_w"});

  CHECK(folder.result({"report", "p.json", "-o", "page.html"})["winner"]["X"] == 2);
  CHECK(read_text(folder.path("page.html"), 1 << 20).find("Pareto front") != std::string::npos);

  folder.result({"export", "-o", "bests.json"});
  folder.result({"import", "bests.json", "--store", "other.db"});
  CHECK(folder.result({"best", "p.json", "--pick", "power_w < 100", "--store",
                       "other.db"})["config"]["X"] == 4);

  folder.result({"tune", "p.json", "--objective", "time_ms", "--objective", "X"});
  check_says(folder.ocltune({"best", "p.json", "--pick", "knee"}), 2, {"several tunings"});
  CHECK(picked("--pick", "knee from time_ms, power_w") == 2);
  CHECK(picked("--pick", "power_w < 100") == 4);
}

TEST_CASE("a requirement limits the winner and the front, and leaves the plain best alone") {
  const Workspace folder;
  write_trade_off(folder);
  CHECK(folder.result({"tune", "p.json"})["best"]["config"]["X"] == 8);
  const Json limited = folder.result({"tune", "p.json", "--require", "15 < power_w < 100"});
  CHECK(limited["best"]["config"]["X"] == 4);
  for (const Json& trial : limited["trials"]) CHECK(trial["status"] == "ok");
  CHECK(folder.result({"best", "p.json"})["config"]["X"] == 8);
  CHECK(members_of(folder.result({"tune", "p.json", "--objective", "power_w", "--objective",
                                  "time_ms", "--require", "time_ms < 50", "--require",
                                  "X < 3 or X > 4"})) == std::vector{2, 8});

  check_says(folder.ocltune({"tune", "p.json", "--require", "power_w < 5"}), 1,
             {"meet power_w < 5", "nearest (X=1)"});
  check_says(folder.ocltune({"tune", "p.json", "--require", "power < 5"}), 2, {"power_w"});
  check_says(folder.ocltune({"tune", "p.json", "--require", "power_w"}), 2, {"no limit"});
  check_says(folder.ocltune({"tune", "p.json", "--objective", "X", "--objective", "X"}), 2,
             {"twice"});
}

TEST_CASE("replay scores a front by its hypervolume, and a requirement by its optimum") {
  const Workspace folder;
  folder.write("r.csv", "X,time_ms,power_w\n1,4,1\n2,2,2\n3,3,3\n4,1,4\n");
  const Json front =
      folder.result({"replay", "r.csv", "--metrics", "power_w", "--objective", "time_ms",
                     "--objective", "power_w", "--strategy", "exhaustive", "--budget", "3"});
  CHECK(front["front"] == Json{3, 1, 0});
  CHECK(front["knee"] == 1);
  CHECK(front["runs"][0]["front"] == Json{1, 0});
  CHECK(front["scores"][0]["score"] == doctest::Approx(0.375 / 0.5));
  const Json limited =
      folder.result({"replay", "r.csv", "--metrics", "power_w", "--require", "power_w < 4"});
  CHECK(limited["optimum_ms"] == 2);
  CHECK(limited["scores"][0]["score"] == 1);
  check_says(folder.ocltune({"replay", "r.csv", "--require", "watts < 4"}), 2, {"watts"});
}

TEST_CASE("an application gets a trade-off only if it, or the export, picks one") {
  const Workspace folder;
  const std::string source = R"(kernel void fill(global int* out, int spins) {
    volatile int value = 0;
    for (int spin = 0; spin < spins; ++spin) value = value + 1;
    out[get_global_id(0)] = value - spins + 7;
  })";
  folder.write("p.cl", source);
  folder.write("p.json", R"({"source": "p.cl", "sizes": {"n": 16}, "default": {"X": 2},
    "parameters": {"X": [0, 1, 2]}, "defines": {"SPINS": "[400000, 40000, 10][X]"},
    "buffers": {"out": {"type": "int", "count": "n", "output": true}},
    "launches": [{"kernel": "fill", "args": ["out", {"int": "SPINS"}], "global": ["n"], "local": [1]}]})");
  const Json result = folder.result(
      {"tune", "p.json", "--objective", "time_ms", "--objective", "X", "--no-sanitize"});
  CHECK(members_of(result) == std::vector{2, 1, 0});
  for (const Json& member : result["front"]["members"]) CHECK(!member["checked_sizes"].empty());

  const Json checked =
      folder.result({"check", "p.json", "--objective", "time_ms", "--objective", "X"});
  CHECK(checked["entries"].size() == 3);

  const Application application;
  const auto look_up = [&](const char* pick, double n = 16) {
    return TunedBests::from_file(folder.path("bests.json"))
        .look_up("p", source, application.device.id, {{"n", n}}, pick);
  };
  check_says(folder.ocltune({"export", "p.json", "-o", "bests.json"}), 0, {"--pick"});
  CHECK(look_up("").match() == OCLTUNE_MATCH_DEFAULT);
  CHECK(look_up("X").value("X").number == 0);
  CHECK(look_up("X", 8).match() == OCLTUNE_MATCH_OTHER_SIZE);
  CHECK(look_up("X < 2").value("X").number == 1);
  CHECK_THROWS_WITH_AS(look_up("X < 2", 8), doctest::Contains("at the sizes"), LookUpError);
  CHECK_THROWS_WITH_AS(look_up("area"), doctest::Contains("no tuning offers"), LookUpError);
  const cl::Buffer out = application.buffer(Ints(16));
  look_up("knee").enqueue(application.queue(), {{"out", out()}});
  CHECK(application.read(out) == Ints(16, 7));

  folder.result({"export", "p.json", "-o", "bests.json", "--pick", "X < 2"});
  CHECK(look_up("").value("X").number == 1);
  CHECK(look_up("", 8).match() == OCLTUNE_MATCH_DEFAULT);
  check_says(folder.ocltune({"export", "p.json", "-o", "bests.json", "--pick", "X < 0"}), 2,
             {"meets"});
  CHECK(look_up("").value("X").number == 1);
}

}  // namespace
}  // namespace ocltune::testing
