#include <sys/wait.h>

#include <csignal>

#include "capture/program_workspace.hpp"

using namespace ocltune;
using namespace ocltune::testing;
namespace fs = std::filesystem;

TEST_CASE("the program keeps its arguments, streams and exit status") {
  const ProgramWorkspace work;
  work.capture({"steps", "64", "0", "1"}, {"--no-rewrite"});
  work.ocltune({"tune", "tuned", "--budget", "2"});
  const Words script = {"--",   "sh",    "-c", R"(cat; printf '<%s>' "$@"; echo oops >&2; exit 42)",
                        "sh",   "[a,b]", "",   "--help",
                        "tune", "--"};
  for (const Words& command : {Words{"capture", "-o", "tuned"}, Words{"exec"}}) {
    const ProgramResult result = run_program(
        Words{"sh", "-c", R"(echo typed | "$@")", "sh"} + work.command(command + script),
        work.path());
    CHECK(WEXITSTATUS(result.wait_status) == 42);
    CHECK(result.output == "typed\n<[a,b]><><--help><tune><-->");
    CHECK(result.errors.starts_with("oops\n"));
    CHECK(work.ocltune(command + Words{"--", "./missing"}).status == 127);
    CHECK(work.ocltune(command + Words{"--", "./headers"}).status == 126);
    CHECK(work.ocltune(command + Words{"true"}).says("put -- before"));
    CHECK(work.ocltune(command).status == 2);
  }
  CHECK(work.count_files("tuned", ".json") == 1);
}

TEST_CASE("a program that ends without its exit handlers is captured all the same") {
  for (const auto& [end, status] : {std::pair("END=_exit", 7), std::pair("END=signal", -SIGTERM)}) {
    const ProgramWorkspace work;
    const Words command =
        Words{"capture", "-o", "tuned", "--"} + work.program({"steps", "64", "0", "1"});
    CHECK(work.ocltune(command, {end}).status == status);
    CHECK(work.count_files("tuned", ".json") == 1);
  }
}

TEST_CASE("a signal to capture reaches the program") {
  const ProgramWorkspace work;
  const std::string script = R"(trap 'exit 9' TERM; sh -c "kill -TERM $PPID"; while :; do :; done)";
  CHECK(work.ocltune({"capture", "-o", "tuned", "--", "sh", "-c", script}).status == 9);
}

TEST_CASE("captures are private, and a second one spares what the user has edited") {
  const ProgramWorkspace work;
  const Words scene = {"steps", "64", "0", "1"};
  work.capture(scene);
  const auto is_private = [](const fs::path& path) {
    return (fs::status(path).permissions() & ~fs::perms::owner_all) == fs::perms::none;
  };
  CHECK(is_private(work.path("tuned")));
  for (const fs::path& path : fs::recursive_directory_iterator(work.path("tuned"))) {
    CHECK_MESSAGE(is_private(path), path);
  }

  work.write("headers/amount.h", "int amount(int step) { return step + 2; }\n");
  work.write("tuned/data/mine.npy", "not ours");
  work.capture(scene);
  CHECK(work.count_files("tuned", ".json") == 1);
  CHECK(work.count_files("tuned/data", ".npy") == 3);
  CHECK(work.count_files("tuned/sources", "") == 1);

  std::string file = "tuned/advance-64.json";
  SUBCASE("the problem file") {}
  SUBCASE("the source") {
    file = "tuned/" + work.problem("advance-64")["source"].get<std::string>();
  }
  const std::string edited = work.text_of(file) + "// mine\n";
  work.write(file, edited);
  CHECK(work.capture(scene).says("it was edited"));
  work.write("headers/amount.h", "int amount(int step) { return step + 3; }\n");
  CHECK(work.capture(scene).says("advance-64-2.json"));
  CHECK(work.text_of(file) == edited);
  CHECK(work.ocltune({"run", "tuned/advance-64.json"}).status == 0);
}

TEST_CASE("a folder that cannot be used stops the capture before the program starts") {
  const ProgramWorkspace work;
  work.write("file", "");
  for (const Words& options : {Words{"-o", "file"}, Words{"-o", "tuned", "--limit", "lots"}}) {
    CHECK(work.ocltune(Words{"capture"} + options + Words{"--", "touch", "ran"}).status == 2);
  }
  CHECK(work.ocltune({"exec", "--bests", "file", "--", "touch", "ran"}).status == 2);
  CHECK(!fs::exists(work.path("ran")));
}

TEST_CASE("the layer exports its two entry points and nothing else") {
  const ProgramResult symbols = run_program(
      {"nm", "-D", "--defined-only", "--format=just-symbols", build_path("libocltune_layer.so")},
      "");
  CHECK(symbols.output == "clGetLayerInfo\nclInitLayer\n");
}
