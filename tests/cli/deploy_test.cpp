#include <doctest/doctest.h>

#include <filesystem>

#include "ocltune/base/files.hpp"
#include "scale_problem.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

std::string content(const std::string& file) { return read_bytes(file, mebibyte); }

/// Each of 20 configurations takes the time that a file holds: 9 ms, or 1 ms for `fastest`.
struct Timed : Workspace {
  explicit Timed(int fastest = 17) {
    write("timed.json", R"json({"parameters": {"WAY": "range(20)"}, "default": {"WAY": 0},
                                "command": ["cat", "{WAY}.ms"]})json");
    for (int way = 0; way < 20; ++way) set_time(way, way == fastest ? "1" : "9");
  }
  void set_time(int way, const char* time_ms) const { write(std::to_string(way) + ".ms", time_ms); }
  json tune(const char* budget = "20", const char* strategy = "exhaustive") const {
    return result({"tune", "timed.json", "--budget", budget, "--strategy", strategy});
  }
  json best_way() const { return result({"best", "timed.json"})["config"]["WAY"]; }
  std::string exported(const std::string& name = "bests.json") const {
    result({"export", "-o", name});
    return path(name);
  }
};

TEST_CASE("a kernel's best is found, exported and checked, until the problem changes") {
  const Workspace workspace;
  const std::string settings = R"("defines": {"HALF": "n // 2"}, "check_sizes": [{"n": 64}])";
  const std::string problem = write_scale_problem(workspace, settings);
  const auto match = [&](std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"best", problem});
    return workspace.result(arguments)["match"];
  };
  CHECK(match() == "default");
  CHECK(workspace.ocltune({"check", problem}).status == 1);
  CHECK(workspace.ocltune({"export", "-o", "bests.json"}).status == 1);
  CHECK_FALSE(fs::exists(workspace.store()));

  const json winner = workspace.result({"tune", problem, "--workers", "1"})["best"]["config"];
  CHECK(workspace.result({"best", problem})["config"] == winner);
  CHECK(match() == "exact");
  CHECK(match({"--size", "n=1536"}) == "other_size");
  CHECK(match({"--objective", "2 * time_ms"}) == "default");
  const Outcome header = workspace.ocltune({"best", problem, "--size=n=96", "--format=header"});
  CHECK(header.says("#define HALF 48\n"));
  CHECK(header.says("#define WAY " + winner["WAY"].dump()));

  workspace.result({"export", "-o", "bests.json"});
  CHECK(content(workspace.path("bests.json")).find(workspace.path("")) == std::string::npos);
  const Outcome elsewhere = workspace.ocltune(
      {"check", problem, "--bests", "bests.json", "--store", "none.db", "--size", "n=80"});
  CHECK(elsewhere.status == 1);
  CHECK(workspace.result({"check", problem, "--bests", "bests.json"})["passed"] == true);

  write_scale_problem(workspace, settings + R"(, "buffers": {"out": {"tolerance": 0}})");
  const Outcome wrong = workspace.ocltune({"check", problem});
  CHECK(wrong.status == 1);
  CHECK(wrong.says("tolerances have changed"));

  write_scale_problem(workspace, settings + R"(, "options": "-w")");
  CHECK(match() == "default");
  write_scale_problem(workspace, settings);
  workspace.write("scale.cl", content(workspace.path("scale.cl")) + "\nconstant int more = 1;");
  const Outcome edited = workspace.ocltune({"check", problem});
  CHECK(edited.status == 1);
  CHECK(edited.says("the source has changed"));
  CHECK(workspace.result({"forget", problem, "--stale"})["removed"].size() == 1);
}

TEST_CASE("defines follow the asked size, and the source comes with its includes") {
  const Workspace workspace;
  const std::string problem =
      write_scale_problem(workspace, R"("source": "outer.cl", "defines": {"HALF": "n // 2"})");
  workspace.write("outer.cl", "#include \"scale.cl\"\nconstant int half_n = HALF;\n");
  CHECK(workspace.ocltune({"best", problem, "--size=n=80", "--format=defines"}).output ==
        "-DHALF=40\n");
  CHECK(workspace.ocltune({"best", problem, "--format=source"}).says("kernel void scale"));
}

TEST_CASE("check bears noise, but not the loss of the lead") {
  const Timed workspace;
  workspace.tune();
  workspace.set_time(17, "1.4");
  CHECK(workspace.ocltune({"check", "timed.json"}).status == 0);
  workspace.set_time(17, "3");
  const Outcome slow = workspace.ocltune({"check", "timed.json"});
  CHECK(slow.status == 1);
  CHECK(slow.says("was 9.00x"));
}

TEST_CASE("import merges all or nothing, and keeps the better entry") {
  const Timed good, hasty, empty;
  good.tune();
  hasty.tune("2");
  const std::string good_file = good.exported();
  const std::string hasty_file = hasty.exported();
  CHECK(content(good.exported("again.json")) == content(good_file));

  json newer = json::parse(content(good_file));
  newer["version"] = 3;
  const Outcome refused = empty.ocltune({"import", good_file, empty.write("new", newer.dump())});
  CHECK(refused.status == 2);
  CHECK(refused.says("newer ocltune"));
  CHECK_FALSE(fs::exists(empty.store()));

  CHECK(empty.result({"import", good_file})["added"] == 1);
  CHECK(empty.result({"import", good_file})["unchanged"] == 1);
  CHECK(content(empty.exported()) == content(good_file));
  CHECK(empty.ocltune({"import", hasty_file}).says("kept WAY=17"));
  CHECK(empty.best_way() == 17);
  CHECK(hasty.result({"import", good_file})["replaced"] == 1);
  CHECK(empty.result({"import", hasty_file, "--overwrite"})["replaced"] == 1);

  CHECK(good.result({"best"})["bests"].size() == 1);
  CHECK(good.ocltune({"forget", "timed", "--size", "n=3"}).status == 1);
  CHECK(good.ocltune({"forget", "timed"}).status == 0);
  CHECK(good.best_way() == 0);
}

TEST_CASE("an old time does not displace a later winner that was measured against it") {
  const Timed before, after(13);
  before.tune();
  after.set_time(17, "5");
  after.set_time(13, "2");
  after.tune();
  CHECK(after.result({"import", before.exported()})["declined"] == 1);
  CHECK(before.result({"import", after.exported()})["replaced"] == 1);
}

TEST_CASE("a winner that the problem no longer allows gives way in the file") {
  const Timed workspace;
  workspace.tune();
  workspace.exported();
  workspace.write("timed.json", R"json({"parameters": {"WAY": "range(9)"}, "default": {"WAY": 0},
                                        "command": ["cat", "{WAY}.ms"]})json");
  workspace.tune();
  CHECK(workspace.result({"best", "timed.json", "--bests", workspace.exported()})["match"] ==
        "exact");
}

TEST_CASE("import refuses a file past its limit, even one that a recording's limit would allow") {
  const Workspace workspace;
  fs::resize_file(workspace.write("large.json", R"({"results": [)"), 65 * mebibyte);
  const Outcome outcome = workspace.ocltune({"import", "large.json"});
  CHECK(outcome.status == 2);
  CHECK(outcome.says("limit of 64 MiB"));
}

TEST_CASE("imported bests and recordings lead the next search") {
  const Timed tuned, from_bests, from_trials;
  tuned.tune();
  json elsewhere = json::parse(content(tuned.exported()));
  elsewhere["problems"][0]["devices"][0]["name"] = "another machine";
  from_bests.result({"import", from_bests.write("bests.json", elsewhere.dump())});
  CHECK(from_bests.best_way() == 0);
  CHECK(from_bests.tune("3", "model")["best"]["config"]["WAY"] == 17);

  CHECK(tuned.result({"export", "--trials", "timed.json", "-o", "trials.csv"})["trials"] == 20);
  CHECK(tuned.result({"replay", "trials.csv", "--budget", "5"})["runs"][0]["rows"].size() == 5);
  from_trials.result({"import", tuned.path("trials.csv"), "--trials", "timed.json"});
  const json second = from_trials.tune("3", "model");
  CHECK(second["best"]["config"]["WAY"] == 17);
  CHECK(second["trials"].size() == 3);
}

TEST_CASE("files of format version 1 stay readable") {
  const std::string fixtures = source_path("tests/fixtures/");
  const Workspace from_store, from_file;
  fs::copy_file(fixtures + "store-v1.db", from_store.store());
  from_file.result({"import", fixtures + "bests-v1.json"});
  for (const Workspace* workspace : {&from_store, &from_file}) {
    CHECK(workspace->ocltune({"export"}).json()["problems"] ==
          json::parse(content(fixtures + "bests-v1.json"))["problems"]);
  }
  CHECK(from_store.ocltune({"export", "--trials"}).says(",ok,"));
}

}  // namespace
}  // namespace ocltune::testing
