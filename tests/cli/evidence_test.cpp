#include <doctest/doctest.h>

#include <filesystem>

#include "kernel_problem.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/runtime/tuned.hpp"

namespace ocltune::testing {
namespace {

using nlohmann::json;

const std::string source = R"(
// MODE 1 leaves the last n % 8 elements unwritten, and MODE 2 is 5 % off.
kernel void k(global const float* x, global float* y, int n, int mode) {
  const int i = get_global_id(0);
  if (i < (mode == 1 ? n / 8 * 8 : n)) y[i] = (2 * x[i] + 1) * (mode == 2 ? 1.05f : 1);
})";

/// The objective makes the highest MODE win that is right.
struct Project : Workspace {
  Project() {
    write("k.cl", source);
    edit("{}");
  }

  void edit(const char* patch, const std::string& file = "p.json") {
    problem.merge_patch(json::parse(patch));
    write(file, problem.dump());
  }
  json tune(std::vector<std::string> options = {}, const std::string& file = "p.json") const {
    options.insert(options.begin(), {"tune", file, "--workers=1", "--no-sanitize"});
    return result(options);
  }
  /// "exact 1": the match and the MODE.
  std::string offer(int n = 512, std::vector<std::string> options = {"p.json"}) const {
    options.insert(options.begin(), {"best", "--size=n=" + std::to_string(n)});
    const json found = result(options);
    return found["match"].get<std::string>() + " " + found["config"]["MODE"].dump();
  }
  json bests() const { return json::parse(read_text(path("bests.json"), mebibyte)); }
  /// What the run-time library finds in bests.json.
  TunedPlan plan(const std::string& name, double n = 512) const {
    return TunedBests::from_text(bests().dump())
        .look_up(name, source, select_device("").id, {{"n", n}});
  }

  json problem = json::parse(R"json({
    "name": "p", "source": "k.cl", "sizes": {"n": 512}, "check_sizes": [{"n": 200}],
    "parameters": {"MODE": [0, 1]}, "default": {"MODE": 0}, "objective": "3 - MODE",
    "buffers": {"x": {"type": "float", "count": "n", "fill": "random"},
                "y": {"type": "float", "count": "n", "output": true}},
    "launches": [{"kernel": "k", "args": ["x", "y", {"int": "n"}, {"int": "MODE"}],
                  "global": "round_up(n, 8)", "local": 8}],
    "reference": [{"kernel": "k", "args": ["x", "y", {"int": "n"}, {"int": 0}],
                   "global": "round_up(n, 8)", "local": 8}]})json");
};

constexpr const char* loose =
    R"({"parameters": {"MODE": [0, 2]}, "buffers": {"y": {"tolerance": 0.1}}})";
constexpr const char* strict = R"({"buffers": {"y": {"tolerance": null}}})";

TEST_CASE("a winner is offered only with the divisibility that passed, and never where it failed") {
  const Project project;
  project.tune({"--size=n=201"});
  project.tune();
  CHECK(project.offer() == "exact 1");
  CHECK(project.offer(504) == "other_size 1");
  CHECK(project.offer(511).ends_with(" 0"));
  project.result({"forget", "p.json", "--size=n=201"});
  CHECK(project.offer(201) == "default 0");
  CHECK(project.offer(1 << 20) == "default 0");
  CHECK(project.ocltune({"check", "p.json", "--size=n=201", "--accept=other_size"}).status == 1);
}

TEST_CASE("an import does not bring back a winner that has failed since, and failures travel") {
  Project project;
  project.tune();
  project.result({"export", "-o", "old.json"});
  project.result({"export", "-o", "bests.json"});
  project.edit(R"({"check_sizes": [{"n": 201}]})");
  project.tune();
  CHECK(project.result({"import", "old.json"})["declined"] == 1);
  CHECK(project.offer() == "exact 0");
  project.result({"export", "p.json", "-o", "bests.json"});
  CHECK(project.offer(512, {"p.json", "--bests=bests.json"}) == "exact 0");

  project.result({"import", "bests.json", "--store=other.db"});
  project.result({"forget", "p", "--store=other.db"});
  project.result({"import", "old.json", "--store=other.db"});
  CHECK(project.offer(512, {"p.json", "--store=other.db"}) == "default 0");
}

TEST_CASE("a default that is known to be wrong is not offered") {
  Project project;
  project.edit(R"({"parameters": {"MODE": [0, 2]}, "default": {"MODE": 2}})");
  project.tune();
  project.result({"export", "-o", "bests.json"});
  project.result({"forget", "p.json"});
  check_says(project.ocltune({"best", "p.json", "--size=n=99999"}), 2, {"MODE=2", "known to fail"});
  CHECK_THROWS_WITH(project.plan("p", 99999), doctest::Contains("known to fail"));
}

TEST_CASE("an edited tolerance makes the best stale everywhere, and tune tries it first") {
  Project project;
  project.edit(loose);
  project.tune();
  project.result({"export", "-o", "bests.json"});
  CHECK(project.plan("p").match() == OCLTUNE_MATCH_EXACT);
  project.edit(
      R"({"parameters": {"MODE": [0, 2, 3, 4, 5, 6, 7, 8, 9]}, "buffers": {"y": {"tolerance": 0.09}}})");
  CHECK(project.offer() == "default 0");
  CHECK(project.ocltune({"export", "-o", "bests.json"}).status == 1);
  CHECK(project.plan("p").match() == OCLTUNE_MATCH_DEFAULT);

  CHECK(project.tune({"--budget=1"})["trials"].size() == 2);
  CHECK(project.offer() == "exact 2");
  project.result({"export", "-o", "bests.json"});
  CHECK(project.bests()["problems"].size() == 1);
  CHECK(project.result({"forget", "p.json", "--stale"})["removed"].size() == 1);
  CHECK(project.offer() == "exact 2");
}

TEST_CASE("two problems with one name stay apart") {
  Project project;
  project.edit(loose, "a.json");
  project.edit(strict, "b.json");
  project.tune({}, "a.json");
  CHECK(project.offer(512, {"b.json"}) == "default 0");
  project.tune({}, "b.json");
  CHECK(project.result({"forget", "b.json", "--stale"})["removed"].empty());
  CHECK(project.offer(512, {"a.json"}) == "exact 2");

  check_says(project.ocltune({"export", "-o", "bests.json"}), 0, {"p@a.json"});
  CHECK_THROWS_WITH(project.plan("p"), doctest::Contains("'p@b.json'"));
  CHECK(project.plan("p@a.json").value("MODE").number == 2);
  CHECK(project.plan("p@b.json").value("MODE").number == 0);
  check_says(project.ocltune({"forget", "p"}), 2, {"a.json", "b.json"});
  CHECK(project.result({"forget", "p@a.json"})["removed"].size() == 1);
}

TEST_CASE("export adds to a file, with the current constraints") {
  Project project;
  std::filesystem::copy_file(source_path("tests/fixtures/bests-v1.json"),
                             project.path("bests.json"));
  project.tune();
  project.edit(R"({"constraints": ["MODE == 0 or n % 16 == 0"]})");
  project.result({"export", "-o", "bests.json"});
  CHECK(project.bests()["problems"].size() == 2);
  CHECK(project.plan("p", 496).value("MODE").number == 1);
  CHECK(project.plan("p", 504).value("MODE").number == 0);
  project.result({"export", "-o", "bests.json", "--replace"});
  CHECK(project.bests()["problems"].size() == 1);

  const std::string damaged = R"({"format": "ocltune-bests", "version": 2, )";
  project.write("bests.json", damaged);
  check_says(project.ocltune({"export", "-o", "bests.json"}), 2, {"--replace"});
  CHECK(read_text(project.path("bests.json"), mebibyte) == damaged);
}

TEST_CASE("check tries every entry, and its failure is evidence") {
  Project project;
  project.edit(R"({"objective": "3 + MODE"})");
  project.tune();
  project.result({"export", "-o", "bests.json"});
  json spoiled = project.bests();
  json& entries = spoiled["problems"][0]["devices"][0]["bests"];
  entries.push_back(entries[0]);
  entries[1].merge_patch({{"sizes", {{"n", 333}}}, {"config", {{"MODE", 1}}}});
  project.write("bests.json", spoiled.dump());
  project.result({"import", "bests.json"});
  CHECK(project.offer(333) == "exact 1");

  check_says(project.ocltune({"check", "p.json", "--bests=bests.json"}), 1,
             {"Passed    at n=512", "Failed    at n=333", "wrong_result"});
  CHECK(project.offer(333).ends_with(" 0"));
  project.result({"export", "-o", "bests.json"});
  CHECK(project.plan("p", 333).value("MODE").number == 0);
}

/// Tunes a command that prints X.
struct Command : Workspace {
  explicit Command(const std::string& command, const std::string& folder = ".") {
    add(command, folder);
  }
  void add(const std::string& command, const std::string& folder) const {
    write(folder + "/p.json", R"({"parameters": {"X": [1, 2, 3]}, )" + command + "}");
  }
  json winner(const std::string& file = "p.json") const {
    return result({"tune", file})["best"]["config"]["X"];
  }
  json match() const { return result({"best", "p.json"})["match"]; }
};

TEST_CASE("a fault that a check found once is not tuned back in") {
  const Command project(R"("command": ["sh", "-c", "test -e broken{X} && echo oops || echo {X}"])");
  CHECK(project.winner() == 1);
  project.write("broken1", "");
  CHECK(project.ocltune({"check", "p.json"}).status == 1);
  std::filesystem::remove(project.path("broken1"));
  CHECK(project.winner() == 2);
  CHECK(project.result({"tune", "p.json", "--retry-failed"})["best"]["config"]["X"] == 1);
  CHECK(project.match() == "exact");
}

TEST_CASE("a command's scripts, dependencies and folder are part of its problem") {
  const Command project(R"("command": ["sh", "-c", "sh run.sh {X}"], "depends": ["notes"])");
  project.write("notes", "");
  project.write("run.sh", "echo $1");
  CHECK(project.winner() == 1);
  project.write("notes", "edited");
  CHECK(project.match() == "default");
  project.write("notes", "");
  CHECK(project.match() == "exact");
  project.write("run.sh", "echo $((10 - $1))");
  CHECK(project.match() == "default");

  for (const char* folder : {"a", "b"})
    project.add(R"("command": ["sed", "-n", "{X}p", "times"])", folder);
  project.write("a/times", "1\n2\n3\n");
  project.write("b/times", "3\n2\n1\n");
  CHECK(project.winner("a/p.json") == 1);
  CHECK(project.winner("b/p.json") == 3);
  project.result({"export", "-o", "bests.json"});
  CHECK(project.result({"best", "a/p.json", "--bests=bests.json"})["config"]["X"] == 1);
}

TEST_CASE("no measured value makes the store or a file of bests unreadable") {
  for (const std::string best : {"0.5", "1e-320", "1.7e308"}) {
    const Command project(R"("command": ["sh", "-c", "test {X} = 2 && echo )" + best +
                          R"( || echo 1.79769e308"])");
    INFO(best);
    project.winner();
    project.result({"export", "-o", "bests.json"});
    CHECK(project.result({"best", "p.json", "--bests=bests.json"})["config"]["X"] == 2);
  }
}

}  // namespace
}  // namespace ocltune::testing
