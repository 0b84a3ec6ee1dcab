#include <doctest/doctest.h>

#include "cli/affine_problem.hpp"
#include "ocltune/tuner/files/files.hpp"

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

TEST_CASE("how long a command ran never passes for a time that it did not print") {
  const Workspace space;
  space.write("cycles.json",
              R"({"parameters": {"A": [1, 2]}, "command": ["echo", "{\"cycles\": {A}}"]})");
  space.result({"tune", "cycles.json", "--objective", "cycles"});
  CHECK(space.ocltune({"explain", "cycles.json"}).says("--objective"));
  CHECK(space.ocltune({"export", "cycles.json", "--trials"}).status == 2);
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
  CHECK(best["checked_sizes"].size() == 1);
  CHECK(best["launches"][1]["kernel"] == "affine #2");
}

}  // namespace
}  // namespace ocltune::testing
