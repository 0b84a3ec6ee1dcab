#include <doctest/doctest.h>

#include "cli/affine_problem.hpp"
#include "cli/kernel_problem.hpp"
#include "ocltune/base/files.hpp"

namespace ocltune::testing {
namespace {

TEST_CASE("no command replaces a file that it reads") {
  const Workspace space;
  space.write("times.csv", "A,time_ms\n1,2\n2,1\n");
  space.write("echo.json", R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{A}"]})");
  space.result({"tune", "echo.json"});
  const std::vector<std::vector<std::string>> slips = {
      {"export", "echo.json", "-o", "./echo.json"},
      {"fit", "times.csv", "-o", "times.csv"},
      {"replay", "times.csv", "--trials-out", "times.csv"}};
  for (const auto& slip : slips) {
    const std::string before = read_bytes(space.path(slip[1]), mebibyte);
    CHECK(space.ocltune(slip).status == 2);
    CHECK(read_bytes(space.path(slip[1]), mebibyte) == before);
  }
  space.result({"replay", "times.csv", "--trials-out", "out.csv.gz"});
  CHECK(read_bytes(space.path("out.csv.gz"), mebibyte).starts_with("\x1f\x8b"));
  CHECK(space.result({"replay", "out.csv.gz"})["optimum_ms"] == 1);
}

TEST_CASE("an output replaces only a file of its own kind") {
  const Workspace space;
  space.write("times.csv", "A,time_ms\n1,2\n2,1\n");
  space.write("kernel.cl", "kernel void only_copy() {}");
  space.write("echo.json", R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{A}"]})");
  space.result({"tune", "echo.json"});
  space.result({"tune", "echo.json", "--store=other.db"});
  const std::vector<std::vector<std::string>> commands = {{"export", "-o"},
                                                          {"export", "--trials", "-o"},
                                                          {"export", "--format=t4", "-o"},
                                                          {"fit", "times.csv", "-o"},
                                                          {"replay", "times.csv", "--trials-out"},
                                                          {"report", "times.csv", "-o"}};
  for (std::vector<std::string> command : commands) {
    command.emplace_back();
    for (const char* precious : {"kernel.cl", "echo.json", "other.db"}) {
      command.back() = precious;
      const std::string before = read_bytes(space.path(precious), mebibyte);
      check_says(space.ocltune(command), 2, {precious, "exists"});
      CHECK(read_bytes(space.path(precious), mebibyte) == before);
    }
    command.back() = space.write("own.gz", "");
    CHECK(space.ocltune(command).status == 0);
    CHECK(space.ocltune(command).status == 0);
  }
}

TEST_CASE("a file in the wrong place is named for what it is") {
  const Workspace space;
  space.write("echo.json", R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{A}"]})");
  space.result({"tune", "echo.json"});
  space.result({"export", "-o", "bests.json"});
  space.result({"export", "--format=t4", "-o", "t4.json"});
  check_says(space.ocltune({"export", "bests.json"}), 2, {"holds bests", "-o"});
  check_says(space.ocltune({"export", "-o", "trials.csv"}), 2, {"--trials"});
  check_says(space.ocltune({"tune", "t4.json"}), 2, {"holds results", "replay"});
  check_says(space.ocltune({"import", "t4.json"}), 2, {"--trials PROBLEM"});
  check_says(space.ocltune({"import", space.store(), "--store=new.db"}), 2, {"is a store"});
  check_says(space.ocltune({"best", "echo"}), 2, {"echo.json"});
}

TEST_CASE("help comes however it is asked for, and a misspelt option gets a suggestion") {
  const Workspace space;
  check_says(space.ocltune({}), 2, {"devices", "ocltune init"});
  check_says(space.ocltune({"help"}), 0, {"devices", "ocltune init"});
  check_says(space.ocltune({"help", "tune"}), 0, {"--budget"});
  check_says(space.ocltune({"tune", "x.json", "--bugdet", "4"}), 2, {"did you mean '--budget'"});
}

TEST_CASE("a quoted include folder may follow -I with or without a space") {
  const Workspace space;
  space.write("my headers/factor.h", "#define FACTOR 27");
  for (const char* options : {R"(-w -DA-I -I"my headers")", R"(-Inone -I "my headers" -w)"}) {
    const std::string problem = write_affine(space, "#include <factor.h>", {{"options", options}});
    check_says(space.ocltune({"best", problem, "--format=source"}), 0, {"FACTOR 27"});
  }
}

TEST_CASE("a script that cannot start is told why") {
  const Workspace space;
  space.write("echo.json", R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{A}"]})");
  const std::string script = space.write("launch.sh", "#!/bin/sh\r\nexec \"$@\"\r\n");
  const auto tune = [&](const std::string& launcher) {
    return space.ocltune({"tune", "echo.json", "--launcher", launcher});
  };
  check_says(tune("launch.sh"), 2, {"write ./"});
  check_says(tune("./launch.sh"), 2, {"chmod +x"});
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  check_says(tune("./launch.sh"), 2, {"line endings"});
}

TEST_CASE("how long a command ran never passes for a time that it did not print") {
  const Workspace space;
  space.write("cycles.json",
              R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{\"cycles\": {A}}"]})");
  space.result({"tune", "cycles.json", "--objective", "cycles"});
  CHECK(space.ocltune({"explain", "cycles.json"}).says("--objective"));
  CHECK(space.ocltune({"export", "cycles.json", "--trials"}).says("cost_ms,cycles\n1,ok,,"));
}

TEST_CASE("a misspelt hole in a script is refused, and a word may be a path") {
  const Workspace space;
  space.write("way.json",
              R"({"parameters": {"ways": [1, 2]}, "command": ["sh", "-c", "echo 1{way}"]})");
  CHECK(space.ocltune({"tune", "way.json"}).says("did you mean 'ways'"));
  space.write("t/a", "2");
  space.write("t/b", "1");
  space.write("cat.json",
              R"({"parameters": {"FILE": ["t/a", "t/b"]}, "command": ["cat", "{FILE}"]})");
  CHECK(space.result({"tune", "cat.json"})["best"]["config"]["FILE"] == "t/b");
}

TEST_CASE("a prediction ignores a parameter that its variant ignores") {
  const Workspace space;
  space.write("when.json",
              R"x({"parameters": {"V": [0, 1], "T": {"values": [1, 2, 4, 8], "when": "V == 1"}},
      "command": ["sh", "-c", "echo $((24 / {T}))"]})x");
  space.result({"tune", "when.json"});
  space.result({"fit", "when.json", "-o", "model"});
  space.write("points.csv", "V,T\n0,1\n0,8\n");
  const auto predictions = space.result({"predict", "model", "points.csv"})["predictions"];
  CHECK(predictions[0]["predicted_ms"] == predictions[1]["predicted_ms"]);
}

TEST_CASE("a loop may make no pass at a check size, and each launch has its own time") {
  const Workspace space;
  const auto launch = nlohmann::json::parse(
      R"({"kernel": "affine", "args": ["in", "out", {"int": "n"}], "global": ["n"], "local": [1]})");
  const nlohmann::json loop = {
      {"for", "i"}, {"in", "range(n // 4096)"}, {"launches", {launch, launch}}};
  const std::string problem = write_affine(space, "",
                                           {{"launches", nlohmann::json::array({loop})},
                                            {"buffers", {{"out", {{"fill", 0}}}}},
                                            {"check_sizes", {{{"n", 7}}}}});
  const auto best = space.result({"tune", problem})["best"];
  CHECK(best["checked_sizes"][0]["n"] == 7);
  CHECK(best["launches"][1]["kernel"] == "affine #2");
}

}  // namespace
}  // namespace ocltune::testing
