#include <doctest/doctest.h>

#include "ocltune/base/child.hpp"
#include "support/run_ocltune.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

/// Its time is 2 ms, and 1 ms more for each letter of the word.
constexpr std::string_view word_lengths = R"json({
  "name": "words", "sizes": {"n": 1},
  "parameters": {"F": ["-O2", "", "-Wl,-O1", "--param a=4", "it's", "1.10", "1.1", "=1+1"]},
  "command": ["sh", "-c", "echo $(($# + 1 + ${#1}))", "sh", "{F}"]})json";

}  // namespace

TEST_CASE("a command's parameter may be any word") {
  const Workspace folder;
  folder.write("p.json", word_lengths);
  const auto tuned = folder.result({"tune", "p.json"});
  CHECK(tuned["best"]["config"]["F"] == "");
  REQUIRE(tuned["trials"].size() == 8);
  for (const auto& trial : tuned["trials"]) {
    CHECK(trial["time_ms"] == 2 + trial["config"]["F"].get<std::string>().size());
  }
  for (const std::string word : {"", "-Wl,-O1", "--param a=4", "it's", "1.10"}) {
    CHECK(folder.result({"run", "p.json", "--config", "F=" + word})["time_ms"] == 2 + word.size());
  }
  folder.result({"export", "-o", "bests.json"});
  folder.result({"import", "bests.json", "--store", "other.db"});
  CHECK(folder.result({"best", "p.json", "--store", "other.db"})["config"]["F"] == "");
  CHECK(folder.ocltune({"best", "p.json"}).says("F=''"));
}

TEST_CASE("a word that reaches the compiler must be safe in an option") {
  const Workspace folder;
  folder.write("k.cl", "kernel void k(global int* y) { *y = A; }");
  const auto run = [&](const std::string& keys) {
    return folder.ocltune({"run", folder.write("p.json", "{" + keys + R"(, "source": "k.cl",
        "buffers": {"y": {"type": "int", "count": 1, "output": true}},
        "launches": [{"kernel": "k", "args": ["y"], "global": [1]}]})")});
  };
  CHECK(run(R"("parameters": {"A": ["x -I/tmp"]})").says("-D option"));
  CHECK(run(R"("parameters": {"A": ["16"]})").says("without quotes"));
  CHECK(run(R"("parameters": {"B": [1]}, "defines": {"A": "'a;b'"})").says("-D option"));
}

TEST_CASE("a size with two values points to sweeping") {
  const Workspace folder;
  folder.write("p.json", word_lengths);
  for (const Outcome& outcome :
       {folder.ocltune({"tune", "p.json", "--size", "n=1024", "--size", "n=4096"}),
        folder.ocltune({"tune", "p.json", "--size", "n=1024,n=4096"}),
        folder.ocltune({"best", "p.json", "--size", "n=1024,4096"})}) {
    CHECK(outcome.status == 2);
    CHECK(outcome.says("--sweep n=1024,4096"));
  }
}

TEST_CASE("a tuning outlives its standard error, and a failed write leaves no file") {
  const Workspace folder;
  folder.write("p.json", R"({"parameters": {"X": [1, 2]}, "command": ["echo", "{X}"]})");
  const auto in_shell = [&](const std::string& script, const std::vector<std::string>& arguments) {
    std::vector<std::string> command = folder.command(arguments);
    command.insert(command.begin(), {"sh", "-c", script, "sh"});
    return run_program(command, folder.path());
  };
  for (const char* script : {"\"$@\" 2>/dev/full", "\"$@\" 2>&-",
                             "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; \"$@\" 2>&4"}) {
    const ProgramResult result = in_shell(script, {"tune", "p.json"});
    CHECK_MESSAGE(result.wait_status == 0, std::string(script));
    CHECK(result.output.find("X=1") != std::string::npos);
  }
  folder.write("runs.csv", "X,time_ms\n1,2\n2,3\n");
  const ProgramResult result =
      in_shell("ulimit -f 1; \"$@\"", {"report", "runs.csv", "-o", "page.html"});
  CHECK(result.errors.find("cannot write page.html: File too large") != std::string::npos);
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    CHECK_FALSE(entry.path().filename().string().starts_with("page.html"));
  }
}

TEST_CASE("every table that ocltune writes reads back, and holds no formula") {
  const Workspace folder;
  folder.write("p.json", R"json({"command": ["sh", "-c", "echo $((1 + {comments} + {low_ms}))"],
      "parameters": {"W": ["", "=1+1", "@SUM", "+A1"], "comments": [0, 1], "low_ms": [1]}})json");
  folder.result({"tune", "p.json"});
  folder.result({"export", "p.json", "--trials", "-o", "a.csv"});
  folder.result({"replay", "a.csv", "--strategy", "exhaustive", "--trials-out", "b.csv"});
  const std::string replayed = read_text(folder.path("b.csv"), mebibyte);
  CHECK(replayed.starts_with("comments,low_ms,W,status,"));
  CHECK(replayed.find("\n1,1,'=1+1,ok,3.0,") != std::string::npos);
  CHECK(folder.result({"import", "b.csv", "--trials", "p.json"})["trials"] == 8);
  folder.result({"fit", "b.csv", "-o", "m.model"});
  folder.write("points.csv", "W,comments,low_ms,remark\n',0,1,=A1\n@SUM,1,1,-5\n");
  const std::string predicted = folder.ocltune({"predict", "m.model", "points.csv"}).output;
  CHECK(
      predicted.starts_with("W,comments,'low_ms,remark,predicted_ms,low_ms,high_ms\n',0,1,'=A1,"));
  CHECK(predicted.find("\n'@SUM,1,1,-5,") != std::string::npos);
  CHECK(folder.ocltune({"predict", "m.model", folder.write("c.csv", predicted)}).output ==
        predicted);
}
