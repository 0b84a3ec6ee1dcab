#include <set>

#include "capture/program_workspace.hpp"

using namespace ocltune::testing;
using nlohmann::json;

namespace {

/// The values of a size at which the problem is checked.
std::set<int> checked_values(const json& problem, const std::string& size) {
  std::set<int> values = {problem["sizes"][size].get<int>()};
  for (const json& sample : problem["samples"]) values.insert(sample["sizes"][size].get<int>());
  return values;
}

}  // namespace

TEST_CASE("a launch becomes a problem file that runs without the program's headers") {
  const ProgramWorkspace work;
  const Words scene = {"steps", "64", "5", "6"};
  const Outcome outcome = work.capture(scene);
  CHECK(outcome.output == work.plain_output(scene));
  CHECK(outcome.says("advance-64.json"));
  const json problem = work.problem("advance-64");
  CHECK(problem["launches"][0]["args"] == R"(["in_", "out", {"int": 64}, {"int": 5}])"_json);
  CHECK(problem["options"] == "-D UNUSED=3");
  CHECK(problem["default"] == json{{"GROUP_X", 0}});
  CHECK(problem["buffers"]["out"]["type"] == "int");
  CHECK(problem["buffers"]["out"]["tolerance"] == 0);
  // Both buffers start with the same numbers.
  CHECK(work.count_files("tuned/data", ".npy") == 2);
  for (const char* macro : {"// \"UNUSED\": [3]", "// \"BIAS\": [0]"}) {
    CHECK(work.text_of("tuned/advance-64.json").find(macro) != std::string::npos);
  }

  std::filesystem::remove_all(work.path("headers"));
  std::filesystem::rename(work.path("tuned"), work.path("moved"));
  CHECK(work.ocltune({"run", "moved/advance-64.json", "--config", "GROUP_X=8"}).status == 0);
  work.edit("moved/advance-64.json", "// \"BIAS\": [0]", "\"BIAS\": [0, 1]");
  CHECK(work.ocltune({"run", "moved/advance-64.json", "--config", "BIAS=1"}).says("wrong_result"));
}

TEST_CASE("a scalar that changes is a size, and is checked at each value or at its extremes") {
  const ProgramWorkspace work;
  SUBCASE("few values") {
    work.capture({"steps", "64", "1", "10", "odd"});
    const json problem = work.problem("advance-64");
    CHECK(checked_values(problem, "step") == std::set{1, 3, 5, 7, 9});
    CHECK(!problem["captured"].contains("between"));
  }
  SUBCASE("many values") {
    work.capture({"steps", "64", "-30", "300"});
    const json problem = work.problem("advance-64");
    CHECK(*checked_values(problem, "step").begin() == -30);
    CHECK(*checked_values(problem, "step").rbegin() == 299);
    CHECK(problem["captured"]["between"] == true);
    CHECK(problem["launches"][0]["args"][2] == json{{"int", 64}});
  }
  SUBCASE("many ranges") {
    work.capture({"steps", "64", "0", "12", "shrinking"});
    CHECK(work.count_files("tuned", ".json") == 1);
    const std::set<int> ranges = checked_values(work.problem("advance-many"), "global_x");
    CHECK(*ranges.begin() == 53);
    CHECK(*ranges.rbegin() == 64);
  }
}

TEST_CASE("a configuration that is wrong only at another launch does not win") {
  const ProgramWorkspace work;
  work.capture({"steps", "64", "0", "40"}, {"--no-rewrite"});
  const json problem = work.problem("advance-64");
  work.edit("tuned/" + problem["source"].get<std::string>(), "+ BIAS", "+ BIAS * (step == 39)");
  work.edit("tuned/advance-64.json", "// \"BIAS\": [0]", "\"BIAS\": [0, 1]");
  work.edit("tuned/advance-64.json", "[0, 1, 2, 4, 8, 16, 32, 64]", "[0]");
  work.edit("tuned/advance-64.json", "\"GROUP_X\": 0}", "\"GROUP_X\": 0, \"BIAS\": 0}");
  work.edit("tuned/advance-64.json", "\"constraints\"",
            "\"objective\": \"2 - BIAS\", \"constraints\"");
  const Outcome tuned = work.ocltune({"tune", "tuned/advance-64.json", "--json"});
  CHECK(tuned.json()["best"]["config"]["BIAS"] == 0);
}

TEST_CASE("sub-buffers, hidden and host memory, images, samplers and structs are captured") {
  const ProgramWorkspace work;
  const Outcome outcome = work.capture({"memory"});
  INFO(outcome.errors);
  CHECK(outcome.output == work.plain_output({"memory"}));
  const json problem = work.problem("mix_all-32");
  CHECK(problem["launches"][0] == R"({"kernel": "mix_all", "args": [
    "low", {"buffer": "low", "offset": 256}, "hidden", "own", null, {"bytes": [5, 0, 0, 0, 0, 0, 0, 0]},
    {"float": 0.1}, {"bytes": [0, 0, 128, 127]}, {"int2": [1, -2]}, "picture",
    {"sampler": {"normalized": false, "addressing": "clamp_to_edge", "filter": "nearest"}},
    {"local": 32}], "global": [32], "local": [8], "offset": [4]})"_json);
  CHECK(problem["buffers"]["low"]["count"] == 768);
  CHECK(problem["buffers"]["low"]["tolerance"] == 0);
  CHECK(problem["buffers"]["own"]["tolerance"] == 0);
  CHECK(!problem["buffers"]["hidden"].contains("expect"));
}

TEST_CASE("what is tuned and compared follows from the kernel") {
  const ProgramWorkspace work;
  const Words names = {"plain",  "again",        "hidden_lane", "required",
                       "counts", "unrepeatable", "overruns"};
  Words options;
  for (const std::string& name : names) options = options + Words{"--kernel", name};
  const Outcome outcome = work.capture(Words{"kernels"} + names, options);
  INFO(outcome.errors);
  const auto shapes_group = [&](const std::string& kernel) {
    return work.problem(kernel + "-64")["parameters"].contains("GROUP_X");
  };
  CHECK(shapes_group("plain"));
  CHECK(shapes_group("counts"));
  // Counting in another order gives the same result.
  CHECK(work.problem("counts-64")["buffers"]["out"]["tolerance"] == 0);
  CHECK(!shapes_group("hidden_lane"));
  CHECK(!shapes_group("required"));
  // Its results were there already, so a kernel that did nothing would pass on the captured data.
  CHECK(shapes_group("again"));
  CHECK(!work.problem("again-64")["buffers"]["out"].contains("fill"));
  CHECK(!shapes_group("unrepeatable"));
  CHECK(!work.problem("unrepeatable-64").contains("rewrite"));
  CHECK(work.ocltune({"run", "tuned/unrepeatable-64.json"}).status == 0);
  CHECK(outcome.says("fails outside the program (bad_write)"));
  CHECK(work.count_files("tuned", ".json") == 6);
}

TEST_CASE("what cannot be captured is listed with the reason") {
  const ProgramWorkspace work;
  CHECK(work.capture({"kernels", "svm"}).says("shared virtual memory"));
  work.plain_output({"cached", "binary"});
  CHECK(work.capture({"cached", "binary"}).says("built from a binary"));
  CHECK(work.capture({"steps", "1024", "0", "1"}, {"--limit", "1K"}).says("raise --limit"));
  CHECK(work.capture({"steps", "64", "0", "1"}, {"--kernel", "advanse"}).says("mean 'advance'"));
  CHECK(work.capture({"steps", "64", "0", "0"}).says("launched no kernel"));
  CHECK(work.capture({}).says("the layer was not loaded"));
  CHECK(work.count_files("tuned", ".json") == 0);
}

TEST_CASE("threads, contexts and child processes add up") {
  const ProgramWorkspace work;
  const Outcome outcome = work.ocltune(
      Words{"capture", "-o", "tuned", "--", "sh", "-c", "cd /; $0 threads; $0 threads"} +
      work.program({}));
  CHECK(outcome.output == "2080\n2080\n2080\n2080\n2080\n2080\n");
  CHECK(outcome.says(" 300  advance"));
  CHECK(work.count_files("tuned", ".json") == 1);
}
