#include <cstdint>
#include <set>

#include "capture/exec_workspace.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

TEST_CASE("a kernel's ranges become one problem, and each gets its own winner") {
  const ExecWorkspace work;
  const Words scene = {"sizes", "64", "96"};
  CHECK(work.capture(scene, {"--no-rewrite"}).says("advance-2-sizes.json"));
  REQUIRE(work.count_files("tuned", ".json") == 1);
  const json problem = work.problem("advance-2-sizes");
  REQUIRE(problem["samples"].size() == 1);
  CHECK(problem["samples"][0]["weight"] <= 1);
  CHECK(problem["parameters"]["GROUP_X"] == json{0, 1, 2, 4, 8, 16, 32, 48, 64, 96});

  const json tuned = work.result({"tune", "tuned", "--budget", "8"})["problems"][0];
  CHECK(tuned["result"]["sweep"]["choices"].size() == 2);
  CHECK(work.ocltune(Words{"exec", "--"} + work.program(scene)).output == work.plain_output(scene));
  CHECK(work.ocltune({"report", "tuned", "-o", "page.html"}).status == 0);

  work.edit("tuned/advance-2-sizes.json", "// \"BIAS\": [0]", "\"BIAS\": [0, 1, 2]");
  std::vector<BestEntry> winners = {work.winner({{"BIAS", 1}}, "advance-2-sizes"),
                                    work.winner({{"BIAS", 1}}, "advance-2-sizes", 1)};
  if (winners[0].plan.sizes.at("n") != 64) std::swap(winners[0], winners[1]);
  winners[1].config.at("BIAS") = 2;
  winners[0].checked_sizes = {winners[1].plan.sizes};
  const Words more = {"sizes", "64", "80", "96"};
  REQUIRE(work.plain_output(more) == "-2016\n-3160\n-4560\n");
  work.write("bests.json", bests_file_text(winners));
  CHECK(work.exec(more).output == "-1952\n-3160\n-4368\n");
  // The first was checked at the other range, but not timed there.
  work.write("bests.json", bests_file_text({winners[0]}));
  CHECK(work.exec(more).output == "-1952\n-3160\n-4560\n");
}

TEST_CASE("many ranges are tuned at several magnitudes, and exec follows the rule between them") {
  const ExecWorkspace work;
  work.capture({"sizes", "20", "256", "25", "100", "40", "150", "50", "200", "60"},
               {"--no-rewrite"});
  const json problem = work.problem("advance-many");
  CHECK(problem["parameters"]["GROUP_X"] == json{0, 1});
  REQUIRE(problem["samples"][0].contains("weight"));
  std::vector<BestEntry> winners = {work.winner({{"GROUP_X", 1}}, "advance-many"),
                                    work.winner({{"GROUP_X", 1}}, "advance-many", 1)};
  if (winners[0].plan.sizes.at("global_x") < 100) std::swap(winners[0], winners[1]);
  winners[1].config = winners[1].default_config;
  winners[0].serves = SizeRanges{{"global_x", {.from = 100}}};
  winners[1].serves = SizeRanges{{"global_x", {.below = 100}}};
  work.write("bests.json", bests_file_text(winners));
  const Words scene = {"sizes", "99", "101", "256", "257"};
  const Outcome outcome = work.exec(scene);
  CHECK_MESSAGE(outcome.says("4000 of 8000 launches"), outcome.errors);
  CHECK(outcome.output == work.plain_output(scene));
}

TEST_CASE("structs, longs, images and local memory may change between launches") {
  const ExecWorkspace work;
  const Words scene = {"changes", "12", "16", "64"};
  work.capture(scene);
  const json problem = work.problem("vary-64");
  CHECK(problem["launches"][0]["args"][2] == R"({"words": [5, "settings_1", 0]})"_json);
  CHECK(problem["buffers"]["picture"]["image"] == R"(["picture_width", 2])"_json);
  CHECK(problem["buffers"]["out"]["tolerance"] == 0);
  std::set<std::int64_t> seeds;
  for (const json& sample : problem["samples"]) {
    seeds.insert(sample["sizes"]["seed"].get<std::int64_t>());
  }
  // Only the last launches write to `found`.
  CHECK(*seeds.rbegin() == (std::int64_t{1} << 62) + 11);

  work.set_winner({{"GROUP_X", 8}}, {}, "vary-64");
  const Outcome outcome = work.exec({"changes", "20", "16", "64"});
  CHECK_MESSAGE(outcome.says("12 of 20 launches"), outcome.errors);
  CHECK(work.exec({"changes", "12", "24", "64"}).says("6 of 12 launches"));
  CHECK(work.exec({"changes", "12", "16", "128"}).says("6 of 12 launches"));
}
