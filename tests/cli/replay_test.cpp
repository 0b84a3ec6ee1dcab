#include <doctest/doctest.h>

#include "support/run_ocltune.hpp"

using namespace ocltune::testing;

namespace {

/// Row 16 * x + y; the fastest is x = 11, y = 4.
std::string write_bowl(const Workspace& workspace) {
  std::string csv = "x,y,time_ms,cost_ms\n";
  for (int x = 0; x < 16; ++x) {
    for (int y = 0; y < 16; ++y) {
      const int time_ms = 5 + (x - 11) * (x - 11) + (y - 4) * (y - 4);
      csv += std::to_string(x) + "," + std::to_string(y) + "," + std::to_string(time_ms) + ",500\n";
    }
  }
  return workspace.write("bowl.csv", csv);
}

}  // namespace

TEST_CASE("an objective that is not a time keeps its name in replay, fit and report") {
  const Workspace folder;
  folder.write("runs.csv", "B,time_ms,objective: score\n1,8,0.1\n2,5,0.9\n3,6,0.5\n");
  CHECK(folder.ocltune({"replay", "runs.csv"}).says("ranked by score, the lowest 0.1"));
  CHECK(folder.result({"fit", "runs.csv", "-o", "m.model"})["objective"] == "score");
  CHECK(folder.result({"report", "runs.csv", "-o", "page.html"})["winner"]["B"] == 1);
  CHECK(ocltune::read_text(folder.path("page.html"), 1 << 20).find("0.100 ms") ==
        std::string::npos);
}

TEST_CASE("replay scores a search beside random search, and its trials serve as a prior") {
  const Workspace workspace;
  const std::string file = write_bowl(workspace);
  const std::string saved = workspace.path("trials.csv");
  const auto result =
      workspace.result({"replay", file, "--budget", "50", "--repeats", "6", "--trials-out", saved});
  CHECK(result["runs"].size() == 6);
  CHECK(result["runs"][0]["rows"].size() == 50);
  CHECK(result["scores"][0]["trials"] == 25);
  CHECK(result["scores"][1]["score"] == 1);
  CHECK(result["scores"][1]["random"] < 1);

  const auto informed = workspace.result({"replay", file, "--budget", "1", "--prior", saved});
  CHECK(informed["runs"][0]["rows"][0] == 16 * 11 + 4);
  CHECK(workspace.ocltune({"replay", file, "--budget", "0.1m"}).says("6.0 s for 12 trials"));
}

TEST_CASE("replay refuses bad usage, naming the option") {
  const Workspace workspace;
  const std::string file = write_bowl(workspace);
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"--budget", "0"},  {"--budget", "1.5"}, {"--budget", "10x"}, {"--budget", "infs"},
      {"--repeats", "0"}, {"--batch", "0"},    {"--slots", "0"},    {"--strategy", "best"}};
  for (const auto& [option, value] : mistakes) {
    const Outcome outcome = workspace.ocltune({"replay", file, option, value});
    CHECK(outcome.status == 2);
    CHECK(outcome.says(option));
  }
}

TEST_CASE("replay --sizes gives a configuration for every shape, also for those that it hid") {
  const Workspace folder;
  std::string csv = "TILE,n,time_ms\n";
  for (const int n : {1, 2, 4, 100, 200, 400}) {
    for (const int tile : {1, 2, 3, 4}) {
      const int time_ms = n * (n < 10 ? tile : 5 - tile);
      csv += std::to_string(tile) + "," + std::to_string(n) + "," + std::to_string(time_ms) + "\n";
    }
  }
  folder.write("sizes.csv", csv);
  const auto all = folder.result({"replay", "sizes.csv", "--sizes", "n"});
  CHECK(all["score"] == 1);
  CHECK(all["runs"][0]["rows"].size() == 24);
  CHECK(all["runs"][0]["rule"].dump() ==
        R"([{"config":{"TILE":1},"when":"n < 20"},{"config":{"TILE":4},"when":"n >= 20"}])");

  const auto run = folder.result(
      {"replay", "sizes.csv", "--sizes=n", "--withhold=0.33", "--budget=9"})["runs"][0];
  CHECK(run["rows"].size() == 9);
  REQUIRE(run["choices"].size() == 6);
  for (const std::size_t row : run["rows"]) CHECK(run["choices"][row / 4]["withheld"] == false);

  CHECK(folder.ocltune({"replay", "sizes.csv", "--sizes", "m"}).says("unknown column 'm'"));
  CHECK(folder.ocltune({"replay", "sizes.csv", "--keep", "2"}).says("need --sizes"));
}
