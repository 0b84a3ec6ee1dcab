#include <chrono>
#include <cstdlib>
#include <functional>

#include "capture/exec_workspace.hpp"

using namespace ocltune;
using namespace ocltune::testing;

TEST_CASE("a winner replaces only the launch that it was verified for") {
  const ExecWorkspace work;
  const Words scene = {"steps", "64", "5", "6"};
  work.capture(scene);
  work.set_biased_winner();
  CHECK(work.biased_launches(scene) == 1);
  CHECK(work.exec(scene).says("applied advance-64"));
  CHECK(work.biased_launches({"steps", "64", "0", "9"}) == 1);
  CHECK(work.biased_launches({"steps", "128", "5", "6"}) == 0);
  CHECK(work.biased_launches({"steps", "64", "5", "6", "shrinking"}) == 0);
  CHECK(work.biased_launches({"steps", "64", "5", "6", "shared"}) == 0);
  CHECK(work.exec({"steps", "64", "5", "6", "shared"}).says("share memory"));

  const std::vector<std::function<void(BestEntry&)>> doubts = {
      [](BestEntry& entry) { entry.device.driver += " beta"; },
      [](BestEntry& entry) { entry.device.name += " Pro"; },
      [](BestEntry& entry) { entry.speedup->low = 0.9; },
      [](BestEntry& entry) { entry.outputs_checked = false; },
      [](BestEntry& entry) { entry.plan.captured->source += "no OpenCL"; },
      [](BestEntry& entry) { entry.plan.launches[0].args.pop_back(); },
      [](BestEntry& entry) { entry.config["GROUP_X"] = 48; }};
  for (const auto& doubt : doubts) {
    work.set_biased_winner(doubt);
    CHECK(work.biased_launches(scene) == 0);
  }

  work.set_biased_winner();
  work.write("headers/amount.h", "int amount(int step) { return step + 2; }\n");
  CHECK(work.biased_launches(scene) == 0);
}

TEST_CASE("a changing scalar gets the winner within what was verified") {
  const ExecWorkspace work;
  SUBCASE("few values") {
    work.capture({"steps", "64", "1", "6", "odd"});
    work.set_winner({{"GROUP_X", 8}});
    CHECK(work.exec({"steps", "64", "0", "9"}).says("3 of 9 launches"));
  }
  SUBCASE("many values") {
    work.capture({"steps", "64", "10", "110"});
    work.set_winner({{"GROUP_X", 8}});
    const Words longer = {"steps", "64", "0", "200"};
    const Outcome outcome = work.exec(longer);
    CHECK(outcome.says("100 of 200 launches"));
    CHECK(outcome.output == work.plain_output(longer));
    // Nothing says that a macro of the program's own is right between the checked values.
    work.set_biased_winner();
    CHECK(work.biased_launches(longer) == work.problem("advance-64")["samples"].size() + 1);
  }
  SUBCASE("an edited source") {
    const Words scene = {"steps", "64", "0", "40"};
    work.capture(scene);
    const nlohmann::json problem = work.problem("advance-64");
    work.edit("tuned/" + problem["source"].get<std::string>(), "+ BIAS", "+ 1");
    work.set_winner({{"GROUP_X", 8}});
    CHECK(work.biased_launches(scene) == problem["samples"].size() + 1);
  }
}

TEST_CASE("a winner may have another source, kernel, range and further arguments") {
  const ExecWorkspace work;
  const Words scene = {"steps", "64", "0", "3"};
  work.capture(scene);
  const std::string source = "tuned/" + work.problem("advance-64")["source"].get<std::string>();
  work.write(source, work.text_of(source) + R"(
    kernel void pairs(int half_n, global int* out, global const int* in, int step) {
      for (int i = get_global_id(0); i < 2 * half_n; i += half_n) out[i] = in[i] + amount(step) + 1;
    })");
  nlohmann::json problem = work.problem("advance-64");
  problem["launches"] = R"([{"kernel": "pairs", "global": ["64 // 2"], "local": ["GROUP_X"],
                             "args": [{"int": 32}, "out", "in_", {"int": "step"}]}])"_json;
  work.write("tuned/advance-64.json", problem.dump());
  work.set_winner({{"GROUP_X", 8}});
  CHECK(work.biased_launches(scene) == 3);
}

TEST_CASE("a generated variant runs with its own source and range") {
  const ExecWorkspace work;
  const Words scene = {"steps", "64", "0", "20"};
  work.capture(scene);
  // The parser lies beside ocltune, not beside this program.
  setenv("PATH", (build_path("") + ":" + getenv("PATH")).c_str(), 1);
  work.set_winner({{"REWRITE", 1}, {"MERGE_X", 4}});
  const Outcome outcome = work.exec(scene);
  CHECK_MESSAGE(outcome.says("20 of 20 launches"), outcome.errors);
  CHECK(outcome.output == work.plain_output(scene));
}

TEST_CASE("events, errors and queries are as without the layer") {
  const ExecWorkspace work;
  const std::string plain = work.plain_output({"events"});
  REQUIRE(plain.ends_with(" 704\n"));
  CHECK(work.capture({"events"}).output == plain);
  work.set_biased_winner();
  CHECK(work.exec({"events"}).output == plain.substr(0, plain.size() - 4) + "768\n");
}

TEST_CASE("winners reach linked programs, cached binaries and threads") {
  const ExecWorkspace work;
  SUBCASE("linked") {
    CHECK(work.capture({"linked"}).output == "2080\n");
    work.set_biased_winner();
    CHECK(work.biased_launches({"linked"}) == 1);
  }
  SUBCASE("cached") {
    work.capture({"cached", "binary"});
    CHECK(work.capture({"cached", "binary"}).says("advance-64.json"));
    work.set_biased_winner();
    CHECK(work.biased_launches({"cached", "binary"}) == 1);
  }
  SUBCASE("cached under exec") {
    work.capture({"cached", "binary"});
    work.set_biased_winner([](BestEntry& entry) { entry.plan.captured->programs.resize(1); });
    CHECK(work.biased_launches({"cached", "binary"}) == 0);
    std::filesystem::remove(work.path("binary"));
    work.exec({"cached", "binary"});
    CHECK(work.biased_launches({"cached", "binary"}) == 1);
  }
  SUBCASE("threads") {
    work.capture({"threads"});
    work.set_biased_winner();
    CHECK(work.exec({"threads"}).output == "2144\n2144\n2144\n");
  }
}

TEST_CASE("the layer works from the store, and from environment variables alone") {
  const ExecWorkspace work;
  const Words scene = {"steps", "64", "0", "1"};
  const Words exec = Words{"exec", "--"} + work.program(scene);
  CHECK(work.ocltune(exec).output == "2080\n");
  work.capture(scene);
  work.set_biased_winner();
  REQUIRE(work.ocltune({"import", "bests.json"}).status == 0);
  const Outcome quiet = work.ocltune(exec);
  CHECK(quiet.output == "2144\n");
  CHECK(quiet.errors.empty());

  // The copy that exec keeps must follow the store, also where that has long been unchanged.
  std::filesystem::last_write_time(
      work.store(), std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1));
  CHECK(work.ocltune(exec).output == "2144\n");
  CHECK(work.ocltune(exec).output == "2144\n");
  work.set_winner({});
  REQUIRE(work.ocltune({"import", "--overwrite", "bests.json"}).status == 0);
  CHECK(work.ocltune(exec).output == "2080\n");
  work.set_biased_winner();

  const std::string layer = build_path("libocltune_layer.so");
  const auto output_with = [&](const std::string& layers, const std::string& bests) {
    const Words command = {"env", "OPENCL_LAYERS=" + layers, "OCLTUNE_BESTS=" + bests};
    return run_program(command + work.program(scene), work.path()).output;
  };
  CHECK(output_with(layer, "bests.json") == "2144\n");
  CHECK(output_with(layer + ":" + layer, "bests.json") == "2144\n");
  CHECK(output_with(layer, "missing.json") == "2080\n");
  CHECK(output_with(layer, "headers/amount.h") == "2080\n");
  work.write("store.db", std::string(4096, 'x'));
  CHECK(work.ocltune(exec).output == "2080\n");
}
