#include <doctest/doctest.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <thread>

#include "cli/kernel_problem.hpp"
#include "ocltune/base/child.hpp"

namespace ocltune::testing {
namespace {

using nlohmann::json;

/// The default, TILE = 1, is fastest for n up to 25, then 4 up to 400, and then 16.
std::string write_tiles(const Workspace& space, const std::string& before = "") {
  const json problem = {
      {"sizes", {{"n", 100000}}},
      {"parameters", {{"TILE", {1, 4, 16}}}},
      {"command", {"sh", "-c", before + "echo $(($1 * 96 / $0 + 600 * $0 + 1))", "{TILE}", "{n}"}}};
  return space.write("tiles.json", problem.dump());
}

int tile_at(const Workspace& space, int n, const std::vector<std::string>& source = {}) {
  std::vector<std::string> best = {"best", "tiles.json", "--size", "n=" + std::to_string(n)};
  best.insert(best.end(), source.begin(), source.end());
  return space.result(best)["config"]["TILE"];
}

TEST_CASE("a sweep's rule holds between its shapes, through export, import and forget") {
  const Workspace space;
  const std::vector<std::string> tune = {"tune", write_tiles(space), "--sweep", "n=8,128,2**11"};
  const json result = space.result(tune);
  CHECK(result["sweep"]["rule"] == json::parse(R"([
    {"when": "n < 32", "config": {"TILE": 1}, "is_default": true},
    {"when": "32 <= n < 512", "config": {"TILE": 4}},
    {"when": "n >= 512", "config": {"TILE": 16}}])"));
  CHECK(result["sweep"]["choices"][2]["speedup"]["value"] == doctest::Approx(197209.0 / 21889));
  CHECK(result["default"]["config"]["TILE"] == 1);
  const std::map<int, int> expected = {{9, 1}, {31, 1}, {32, 4}, {511, 4}, {512, 16}, {1999, 16}};
  for (const auto& [n, tile] : expected) CHECK(tile_at(space, n) == tile);
  CHECK(space.result({"best", "tiles.json", "--size=n=2049"})["match"] == "default");
  check_says(space.ocltune({"best", "tiles.json", "--size=n=333", "--format=header"}), 0,
             {"#define TILE 4", "32 <= n < 512"});
  check_says(space.ocltune({"check", "tiles.json"}), 0,
             {"Skipped   at n=100000", "Passed    at n=2048"});
  check_says(space.ocltune({"report", "tiles.json", "-o", "page.html"}), 0, {});
  CHECK(read_text(space.path("page.html"), mebibyte).find("32 &lt;= n &lt; 512") !=
        std::string::npos);

  for (const json& trial : space.result(tune)["trials"]) CHECK(trial["reused"] == true);
  space.result({"export", "tiles.json", "-o", "bests.json"});
  space.result({"import", "bests.json", "--store=other.db"});
  for (const char* source : {"--bests=bests.json", "--store=other.db"}) {
    for (const auto& [n, tile] : expected) CHECK(tile_at(space, n, {source}) == tile);
  }

  // A later rule replaces the file's whole, though it is slower at some shapes.
  check_says(space.ocltune({"tune", "tiles.json", "--sweep=n=8,128,2048", "--keep=1"}), 0, {"all"});
  space.result({"export", "tiles.json", "-o", "bests.json"});
  std::set<int> kept;
  for (const int n : {8, 128, 2048}) kept.insert(tile_at(space, n, {"--bests=bests.json"}));
  CHECK(kept.size() == 1);

  space.result({"forget", "tiles.json", "--size=n=128", "--store=other.db"});
  CHECK(tile_at(space, 128, {"--store=other.db"}) == 1);
  CHECK(tile_at(space, 600, {"--store=other.db"}) == 16);
}

TEST_CASE("a file of shapes has weights, and may come from a spreadsheet") {
  for (const auto& [text, tile] :
       std::map<std::string, int>{{"\xEF\xBB\xBF N ; Weight\r\n128;1\r\n2048;20,5\r\n\r\n", 16},
                                  {",n,weight\n0,128,2\n1,2048,3\n2,128,9\n", 4}}) {
    const Workspace space;
    const json result = space.result(
        {"tune", write_tiles(space), "--shapes", space.write("shapes.csv", text), "--keep=1"});
    REQUIRE(result["sweep"]["choices"].size() == 2);
    for (const json& choice : result["sweep"]["choices"]) CHECK(choice["config"]["TILE"] == tile);
  }
}

TEST_CASE("a budget counts the trials of all shapes, and the finals add none") {
  const Workspace space;
  const std::vector<std::string> tune = {"tune", write_tiles(space),
                                         "--sweep=n=range(600,5000,600)", "--budget=3"};
  for (int run = 0; run < 2; ++run) {
    const json result = space.result(tune);
    CHECK(result["trials"].size() == 3);
    for (const json& choice : result["sweep"]["choices"]) CHECK(choice["speedup"]["value"] > 3);
  }
}

TEST_CASE("a choice that loses to the default in the finals is given up") {
  const Workspace space;
  // The budget is spent at the large shape, so the model expects its winner to suit the small one.
  space.result({"tune", write_tiles(space), "--size=n=4096"});
  const json result = space.result({"tune", "tiles.json", "--sweep=n=2,4096", "--budget=2"});
  CHECK(result["sweep"]["choices"][0]["config"]["TILE"] == 1);
  CHECK(result["sweep"]["choices"][1]["config"]["TILE"] == 16);
}

TEST_CASE("Ctrl-C keeps what has passed, and the same sweep goes on") {
  const Workspace space;
  const std::vector<std::string> tune = {
      "tune",
      write_tiles(space, "if [ $0 = 16 ] && [ -e block ]; then touch waits; exec sleep 600; fi;"),
      "--sweep=n=128,2048", "--json"};
  space.write("block", "");
  Child tuner({space.command(tune)});
  for (int wait = 0; wait < 6000 && !std::filesystem::exists(space.path("waits")); ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  tuner.signal(SIGINT);
  while (tuner.exchange()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK(json::parse(tuner.output())["end"] == "interrupted");
  CHECK(space.result({"best", "tiles.json", "--size=n=2048"})["match"] == "exact");
  std::filesystem::remove(space.path("block"));
  CHECK(space.ocltune(tune).status == 0);
  CHECK(tile_at(space, 2048) == 16);
}

TEST_CASE("a kernel is sent to no shape and no size between at which it is wrong") {
  const Workspace space;
  // The fast way drops a tail, and the fastest is wrong from 3000 up.
  space.write("fill.cl", R"(
    kernel void fill(global int* out, int n, int way) {
      const int i = get_global_id(0);
      if (i >= (way == 1 ? n / 64 * 64 : n)) return;
      uint value = i;
      for (int step = 0; step < (way == 0 ? 400 : way == 1 ? 60 : 0); step++) value = value * value + step;
      out[i] = i + (value == 0x12345677 && n < 0x7fff && i > 0x7fff) + (way == 2 && n >= 3000);
    })");
  space.write("fill.json", R"json({
    "source": "fill.cl", "sizes": {"n": 256}, "parameters": {"WAY": [0, 1, 2]},
    "buffers": {"out": {"type": "int", "count": "n", "output": true}},
    "launches": [{"kernel": "fill", "args": ["out", {"int": "n"}, {"int": "WAY"}],
                  "global": ["round_up(n, 8)"], "local": [8]}]})json");
  const json result = space.result(
      {"tune", "fill.json", "--sweep=n=1024,8192,20001", "--workers=1", "--no-sanitize"});
  const json& choices = result["sweep"]["choices"];
  CHECK(choices[0]["config"]["WAY"] == 2);
  CHECK(choices[1]["config"]["WAY"] == 1);
  CHECK(choices[2]["config"]["WAY"] == 0);
  const auto way_at = [&](int n) {
    return space.result({"best", "fill.json", "--size", "n=" + std::to_string(n)})["config"]["WAY"];
  };
  CHECK(way_at(2048) != 0);
  CHECK(way_at(3072) != 2);
  CHECK(way_at(7001) == 0);
}

TEST_CASE("bad shapes are refused, with their cause, before anything is stored") {
  const Workspace space;
  write_tiles(space);
  space.write("word.csv", "n\n8\nmany\n");
  space.write("other.csv", "n,wieght\n8,1\n");
  space.write("zero.csv", "n,weight\n8,0\n");
  for (const auto& [options, cause] : std::map<std::vector<std::string>, std::string>{
           {{"--sweep=m=1,2"}, "unknown size 'm'"},
           {{"--sweep=n=1,-2"}, "from 0 up"},
           {{"--sweep=n="}, "no values"},
           {{"--sweep=n=1,2", "--sweep=n=3"}, "already"},
           {{"--sweep=n=1,2", "--size=n=3"}, "also swept"},
           {{"--sweep=n=range(2000)"}, "at most 1000"},
           {{"--sweep=n=1,2", "--keep=0"}, "--keep"},
           {{"--keep=2"}, "--keep needs"},
           {{"--shapes=word.csv"}, "word.csv:3"},
           {{"--shapes=other.csv"}, "did you mean 'weight'"},
           {{"--shapes=zero.csv"}, "weight of 0"}}) {
    std::vector<std::string> tune = {"tune", "tiles.json"};
    tune.insert(tune.end(), options.begin(), options.end());
    check_says(space.ocltune(tune), 2, {cause});
  }
  CHECK_FALSE(std::filesystem::exists(space.store()));
  check_says(space.ocltune({"tune", "tiles.json", "--sweep=n=1,2", "--objective=-time_ms"}), 2,
             {"above zero"});
}

}  // namespace
}  // namespace ocltune::testing
