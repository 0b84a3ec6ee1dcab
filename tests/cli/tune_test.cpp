#include <doctest/doctest.h>

#include <filesystem>
#include <thread>

#include "cli/affine_problem.hpp"
#include "cli/scale_problem.hpp"

namespace ocltune::testing {
namespace {

TEST_CASE("the transposition is tuned within its budget, and the same command resumes") {
  const Workspace space;
  const std::vector<std::string> problem = {example("transpose/transpose.json"), "--size",
                                            "rows=256", "--size", "cols=128"};
  const auto with = [&](const std::string& command, std::vector<std::string> rest) {
    rest.insert(rest.begin(), problem.begin(), problem.end());
    rest.insert(rest.begin(), command);
    return rest;
  };
  CHECK(space.result(with("space", {}))["valid"] == 38);
  const auto first = space.result(with("tune", {"--budget", "3"}));
  CHECK(first["trials"].size() == 3);
  CHECK(first["trials"][0]["config"] == first["default"]["config"]);
  CHECK(first["default"]["config"]["TILE"] == 8);
  CHECK(first["best"]["launches"][0]["kernel"] == "transpose");

  const auto second = space.result(with("tune", {"--budget", "5"}));
  CHECK(second["trials"].size() == 5);
  CHECK(count_reused(second) == 3);
  const auto best = space.result(with("best", {}));
  CHECK(best["config"] == second["best"]["config"]);
  CHECK(best["match"] == "exact");

  const Outcome summary = space.ocltune(with("tune", {"--budget", "5"}));
  for (const char* words : {"Best", "Speedup", "-DTILE=", "5 from the store"}) {
    CHECK(summary.says(words));
  }
}

TEST_CASE("each device has its own trials") {
  const Workspace space;
  const std::vector<std::string> two_devices = {"POCL_DEVICES=pthread basic"};
  CHECK(space.result({"devices"}, two_devices)["devices"].size() >= 2);
  const std::string problem = write_affine(space, "", {{"parameters", {{"MODE", {0}}}}});
  for (const std::string name : {"pthread", "basic"}) {
    const auto result = space.result({"tune", problem, "--device", name}, two_devices);
    CHECK(result["device"]["name"].get<std::string>().starts_with(name));
    CHECK(count_reused(result) == 0);
  }
}

TEST_CASE("PoCL may be given more threads than there are cores") {
  const std::string threads = std::to_string(std::thread::hardware_concurrency() + 1);
  const auto result = Workspace().result({"run", example("faults/faults.json"), "--size=n=64"},
                                         {"POCL_MAX_PTHREAD_COUNT=" + threads});
  CHECK(result["status"] == "ok");
}

TEST_CASE("trials at another size guide the search, but are not its results") {
  const Workspace space;
  const std::string problem = space.write("bowl.json", R"x({
    "sizes": {"n": 1},
    "parameters": {"A": "range(12)", "B": "range(12)"},
    "command": ["sh", "-c", "echo $(({n} * (1 + ({A} - 8) * ({A} - 8) + ({B} - 3) * ({B} - 3))))"]
  })x");
  space.result({"tune", problem, "--strategy", "exhaustive"});
  const auto result = space.result({"tune", problem, "--size", "n=4", "--budget", "4"});
  CHECK(count_reused(result) == 0);
  CHECK(result["best"]["time_ms"] == 4);
}

TEST_CASE("no trial goes to a launch that the device is certain to refuse, while others are left") {
  const Workspace space;
  const std::string problem = write_scale_problem(space, R"json(
    "parameters": {"GROUP": "range(1, 41)"}, "default": {"WAY": 1, "GROUP": 8},
    "launches": [{"kernel": "scale", "args": ["out", {"int": 0}], "global": ["n"], "local": ["GROUP"]}])json");
  // Six of the 40 work-groups divide the range, and there are two ways.
  const auto trials = space.result({"tune", problem, "--budget=12", "--no-sanitize"})["trials"];
  REQUIRE(trials.size() == 12);
  for (const auto& trial : trials) CHECK(1024 % trial["config"]["GROUP"].get<int>() == 0);

  const auto more = space.result({"tune", problem, "--budget=13", "--no-sanitize"})["trials"];
  CHECK(more.back()["status"] == "launch_error");
}

TEST_CASE("bad usage gets exit status 2, names the cause and creates no store") {
  const Workspace space;
  const std::string problem = example("transpose/transpose.json");
  const auto refuses = [&](const std::vector<std::string>& arguments, const std::string& words,
                           const std::vector<std::string>& environment = {}) {
    const Outcome outcome = space.ocltune(arguments, environment);
    INFO(outcome.errors);
    CHECK(outcome.status == 2);
    CHECK(outcome.says(words));
    CHECK(outcome.output.empty());
  };
  refuses({"tuen"}, "'tune'");
  refuses({"tune", "missing.json"}, "missing.json");
  refuses({"tune", problem, "--budget", "soon"}, "--budget");
  refuses({"tune", problem, "--size", "row=8"}, "'rows'");
  refuses({"tune", problem, "--device", "abacus"}, "choose from");
  refuses({"tune", problem, "--objective", "time"}, "time_ms");
  std::filesystem::create_directory(space.path("vendors"));
  refuses({"tune", problem}, "pocl-opencl-icd", {"OCL_ICD_VENDORS=" + space.path("vendors")});
  refuses({"devices"}, "pocl-opencl-icd", {"OCL_ICD_VENDORS=" + space.path("vendors")});
  CHECK_FALSE(std::filesystem::exists(space.store()));
}

}  // namespace
}  // namespace ocltune::testing
