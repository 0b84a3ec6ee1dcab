#include <doctest/doctest.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "cli/affine_problem.hpp"
#include "ocltune/base/child.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/store/database.hpp"

namespace ocltune::testing {
namespace {

namespace fs = std::filesystem;

/// A problem whose time for MODE is what `script` prints, given MODE as $0.
std::string write_script_problem(const Workspace& space, const std::string& script, int modes) {
  const nlohmann::json problem = {
      {"parameters", {{"MODE", "range(" + std::to_string(modes) + ")"}}},
      {"command", {"sh", "-c", script, "{MODE}"}}};
  return space.write("script.json", problem.dump());
}

bool eventually(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000 && !condition(); ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return condition();
}

bool is_alive(const std::string& pid) {
  try {
    return read_bytes("/proc/" + pid + "/stat", mebibyte).find(") Z") == std::string::npos;
  } catch (const std::exception&) {
    return false;
  }
}

/// Mode 3 hangs while the file `block` exists, and leaves its own and its worker's process numbers.
const char* const blocking_script =
    "if [ $0 = 3 ] && [ -e block ]; then printf $PPID > worker; printf $$ > part; mv part command; "
    "exec sleep 600; fi;"
    "echo $((20 - $0))";

TEST_CASE("kill -9 loses only the trial in flight, and leaves no process behind") {
  const Workspace space;
  const std::vector<std::string> tune = {"tune", write_script_problem(space, blocking_script, 6),
                                         "--strategy", "exhaustive"};
  space.write("block", "");
  Child tuner({space.command(tune)});
  REQUIRE(eventually([&] { return fs::exists(space.path("command")); }));
  tuner.signal(SIGKILL);
  for (const char* name : {"worker", "command"}) {
    CHECK(eventually([&] { return !is_alive(read_bytes(space.path(name), mebibyte)); }));
  }
  fs::remove(space.path("block"));
  const auto result = space.result(tune);
  CHECK(count_reused(result) == 3);
  CHECK(result["trials"].size() == 6);
  CHECK(result["best"]["config"]["MODE"] == 5);
}

TEST_CASE("Ctrl-C reports and stores the best so far") {
  const Workspace space;
  const std::string problem = write_script_problem(space, blocking_script, 6);
  space.write("block", "");
  Child tuner({space.command({"tune", problem, "--strategy", "exhaustive", "--json"})});
  REQUIRE(eventually([&] { return fs::exists(space.path("command")); }));
  tuner.signal(SIGINT);
  REQUIRE(eventually([&] { return !tuner.exchange(); }));
  CHECK(tuner.wait(10'000) == 0);
  const auto result = nlohmann::json::parse(tuner.output());
  CHECK(result["end"] == "interrupted");
  CHECK(result["best"]["config"]["MODE"] == 2);
  CHECK(space.result({"best", problem})["config"]["MODE"] == 2);
}

TEST_CASE("a crash is recorded only if a fresh worker confirms it") {
  const Workspace space;
  const std::string script =
      "if [ $0 = 1 ] && [ ! -e once ]; then touch once; kill -SEGV $PPID; fi;"
      "if [ $0 = 2 ]; then kill -SEGV $PPID; fi; if [ $0 = 3 ]; then echo 0; else echo 5; fi";
  const auto result = space.result({"tune", write_script_problem(space, script, 4)});
  CHECK(status_by_mode(result) ==
        std::map<int, std::string>{{0, "ok"}, {1, "ok"}, {2, "crash"}, {3, "launch_error"}});
  CHECK(result["speedup"]["tie"] == true);
}

TEST_CASE("one lucky time in a rerun does not displace the stored best") {
  const Workspace space;
  const std::string script =
      "if [ $0 = 2 ] && [ ! -e lucky ]; then touch lucky; echo 1; else echo $(($0 == 1 ? 10 : "
      "12)); fi";
  CHECK(space.result({"tune", write_script_problem(space, script, 2)})["best"]["config"]["MODE"] ==
        1);
  const auto result = space.result({"tune", write_script_problem(space, script, 3)});
  CHECK(result["trials"][2]["time_ms"] == 1);
  CHECK(result["best"]["config"]["MODE"] == 1);
}

TEST_CASE("a lucky time in the search does not keep the true best out of the finals") {
  const Workspace space;
  const std::string script =
      "if [ $0 = 2 ] && [ ! -e lucky ]; then touch lucky; echo 1; else echo $(($0 == 3 ? 3 : 10)); "
      "fi";
  CHECK(space.result({"tune", write_script_problem(space, script, 4)})["best"]["config"]["MODE"] ==
        3);
}

TEST_CASE("a broken machine destroys no good trial, and its failures do not stick") {
  const Workspace space;
  const std::string problem =
      write_script_problem(space, "test ! -e down -a ! -e down$0 && echo $((9 - $0))", 3);
  space.write("down", "");
  CHECK(space.ocltune({"tune", problem}).status == 1);
  fs::rename(space.path("down"), space.path("down2"));
  CHECK(space.result({"tune", problem})["best"]["config"]["MODE"] == 1);
  fs::rename(space.path("down2"), space.path("down"));
  CHECK(space.result({"tune", problem})["end"] == "device_lost");
  fs::remove(space.path("down"));
  const auto mended = space.result({"tune", problem, "--retry-failed"});
  CHECK(count_reused(mended) == 2);
  CHECK(mended["best"]["config"]["MODE"] == 2);
}

TEST_CASE("a best from other data is no winner where everything now fails") {
  const Workspace space;
  const std::string problem = space.write("data.json", R"x({"parameters": {"MODE": "range(30)"},
    "depends": ["data"], "command": ["sh", "-c", "grep -q good data && echo $((99 - {MODE}))"]})x");
  space.write("data", "good");
  space.result({"tune", problem});
  space.write("data", "bad");
  const Outcome outcome = space.ocltune({"tune", problem, "--json"});
  CHECK(outcome.status == 1);
  CHECK(outcome.json()["best"].is_null());
}

TEST_CASE("a first variant that always fails does not end an exhaustive search") {
  const Workspace space;
  const std::string problem =
      space.write("variants.json", R"x({"parameters": {"V": [0, 1], "MODE": "range(20)"},
    "default": {"V": 0}, "command": ["sh", "-c", "test {V} = 1 && echo $((99 - {MODE}))"]})x");
  const auto result = space.result({"tune", problem, "--strategy", "exhaustive", "--workers", "2"});
  CHECK(result["trials"].size() == 40);
  CHECK(result["best"]["time_ms"] == 80);
}

TEST_CASE("an edit to a script behind a wrapper reuses no trial") {
  const Workspace space;
  const std::string problem = space.write(
      "wrapped.json",
      R"({"parameters": {"MODE": [0, 1]}, "command": ["env", "X=1", "sh", "time.sh", "{MODE}"]})");
  for (const char* script : {"echo 1", "echo 2"}) {
    space.write("time.sh", script);
    CHECK(count_reused(space.result({"tune", problem})) == 0);
  }
}

TEST_CASE("two tuners share a store") {
  const Workspace space;
  const std::string problem = write_script_problem(space, "echo $((100 - $0))", 60);
  Child first(
      {space.command({"tune", problem, "--strategy", "random", "--budget", "60", "--seed", "1"})});
  space.result({"tune", problem, "--strategy", "exhaustive"});
  REQUIRE(eventually([&] { return !first.exchange(); }));
  CHECK(first.wait(10'000) == 0);
  const auto result = space.result({"tune", problem, "--strategy", "exhaustive"});
  CHECK(count_reused(result) == 60);
  CHECK(result["best"]["config"]["MODE"] == 59);
}

TEST_CASE("a store that cannot grow keeps what it has") {
  const Workspace space;
  const std::string problem = write_script_problem(space, "echo $((1000 - $0))", 900);
  space.result({"tune", problem, "--budget", "3"});
  std::vector<std::string> limited = {"prlimit",
                                      "--fsize=" + std::to_string(fs::file_size(space.store()))};
  for (const std::string& word : space.command({"tune", problem, "--strategy", "exhaustive"})) {
    limited.push_back(word);
  }
  const ProgramResult full = run_program(limited, "");
  CHECK(WEXITSTATUS(full.wait_status) == 2);
  CHECK(full.errors.find("disk") != std::string::npos);
  CHECK(count_reused(space.result({"tune", problem, "--budget", "3"})) > 3);
}

TEST_CASE("a damaged, foreign or newer store is refused untouched") {
  const Workspace space;
  const std::string problem = write_script_problem(space, "echo 1", 2);
  space.result({"tune", problem});
  const std::string sound = read_bytes(space.store(), mebibyte);
  const auto refuses = [&](const char* words) {
    const std::string before = read_bytes(space.store(), mebibyte);
    const Outcome outcome = space.ocltune({"tune", problem});
    CHECK(outcome.status == 2);
    CHECK(outcome.says(space.store()));
    CHECK(outcome.says(words));
    CHECK(read_bytes(space.store(), mebibyte) == before);
  };
  Database(space.store()).run("PRAGMA user_version = 99");
  refuses("newer");
  Database(space.store()).run("PRAGMA application_id = 7");
  refuses("another program");
  space.write("store.db", sound.substr(0, sound.size() / 2));
  refuses("damaged");
  space.write("store.db", "These are somebody's notes, not a database.\n");
  refuses("damaged");
}

TEST_CASE("trials are reused exactly while the problem stays the same") {
  const Workspace space;
  const auto reused_after = [&](const std::string& fault, const nlohmann::json& changes,
                                const char* seed = "0") {
    nlohmann::json all = {{"parameters", {{"MODE", {0}}, {"GROUP", {64}}}}};
    all.merge_patch(changes);
    return count_reused(space.result(
        {"tune", write_affine(space, "\n#include \"bias.h\"\n" + fault, all), "--seed", seed}));
  };
  const auto same = nlohmann::json::object();
  space.write("bias.h", "value += 1;");
  CHECK(reused_after("", same) == 0);
  CHECK(reused_after("", {{"parameters", {{"GROUP", {64, 32}}}}}, "7") == 1);
  CHECK(reused_after("", {{"buffers", {{"in", {{"fill", {0, 2}}}}}}}) == 0);
  CHECK(reused_after("", {{"sizes", {{"n", 8192}}}}) == 0);
  CHECK(reused_after("", {{"options", "-cl-mad-enable"}}) == 0);
  for (const char byte : {'a', 'b'}) {
    space.write("in.raw", std::string(4096 * sizeof(float), byte));
    CHECK(reused_after("", {{"buffers", {{"in", {{"fill", "in.raw"}}}}}}) == 0);
  }
  space.write("bias.h", "value += 2;");
  CHECK(reused_after("", same) == 0);
}

}  // namespace
}  // namespace ocltune::testing
