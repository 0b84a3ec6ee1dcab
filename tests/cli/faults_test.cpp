#include <doctest/doctest.h>

#include "cli/affine_problem.hpp"
#include "ocltune/base/files.hpp"

namespace ocltune::testing {
namespace {

using Statuses = std::map<int, std::string>;

TEST_CASE("each fault gets its own status, and the sound fast mode wins") {
  const Workspace space;
  const auto result =
      space.result({"tune", example("faults/faults.json"), "--strategy", "exhaustive"});
  Statuses statuses = status_by_mode(result);
  CHECK((statuses[3] == "crash" || statuses[3] == "bad_write"));
  statuses.erase(3);
  CHECK(statuses == Statuses{{0, "ok"},
                             {1, "ok"},
                             {2, "compile_error"},
                             {4, "timeout"},
                             {5, "wrong_result"},
                             {6, "wrong_result"},
                             {7, "bad_write"},
                             {8, "bad_write"},
                             {9, "launch_error"},
                             {10, "wrong_result"},
                             {11, "bad_write"},
                             {12, "wrong_result"}});
  CHECK(result["best"]["config"]["MODE"] == 1);
  const double default_ms = result["default"]["time_ms"];
  const double best_ms = result["best"]["time_ms"];
  CHECK(result["speedup"]["value"] == doctest::Approx(default_ms / best_ms));
  CHECK(result["speedup"]["low"] < result["speedup"]["high"]);
  CHECK(space.result({"best", example("faults/faults.json")})["config"] ==
        result["best"]["config"]);
}

TEST_CASE("a compiler that aborts costs one trial, and printing harms nothing") {
  const Workspace space;
  const std::string fault =
      "\n#if MODE == 1\n#pragma clang __debug crash\n#elif MODE == 2\n"
      "if (i == 0) printf(\"\\001ocltune\\002 is no frame\\n\");\n#endif\n";
  const std::string problem = write_affine(space, fault, {{"parameters", {{"MODE", {0, 1, 2}}}}});
  CHECK(status_by_mode(space.result({"tune", problem})) ==
        Statuses{{0, "ok"}, {1, "crash"}, {2, "ok"}});
}

TEST_CASE("a write past the end is found at a check size") {
  const Workspace space;
  const std::string fault =
      delay("MODE ? 0 : 300") + "if (MODE && n % 64 && i == 0) out[n] = out[n] * value;";
  const std::string problem = write_affine(space, fault, {{"check_sizes", {{{"n", 100}}}}});
  const auto result = space.result({"tune", problem});
  CHECK(status_by_mode(result) == Statuses{{0, "ok"}, {1, "bad_write"}});
  CHECK(result["best"]["config"]["MODE"] == 0);

  write_affine(space, fault,
               {{"check_sizes", {{{"n", 128}}, {{"n", 100}}}},
                {"constraints", {"MODE == 0 or n % 64 == 0"}}});
  CHECK(status_by_mode(space.result({"tune", problem}))[1] == "bad_write");
  const auto excluded = space.result({"tune", problem, "--store", space.path("other.db")});
  CHECK(excluded["best"]["config"]["MODE"] == 1);
  CHECK(excluded["skipped_checks"].size() == 1);
}

TEST_CASE("a trial that was cut short is tried again when the finals reject the leader") {
  const Workspace space;
  // Mode 1 is right for the search's inputs only: the first element tells them from new ones.
  const auto first_input = [&] {
    const std::string probe =
        write_affine(space, "if (MODE && i == 0) value = 0;", nlohmann::json::object());
    const std::string detail =
        space.ocltune({"run", probe, "--config", "MODE=1", "--json"}).json()["detail"];
    return detail.substr(detail.rfind(' ') + 1);
  }();
  const std::string fault = delay("MODE == 0 ? 12000 : MODE == 1 ? 0 : 3000") +
                            "if (MODE == 1 && fabs(2 * in[0] + 1 - " + first_input +
                            ") > 1e-5) value = 0;";
  const std::string problem = write_affine(space, fault, {{"parameters", {{"MODE", {0, 1, 2}}}}});
  const auto result = space.result({"tune", problem, "--strategy", "exhaustive", "--workers", "1"});
  CHECK(status_by_mode(result) == Statuses{{0, "ok"}, {1, "wrong_result"}, {2, "ok"}});
  CHECK(result["best"]["config"]["MODE"] == 2);
}

TEST_CASE("a far slower candidate is checked, then cut short with a bound") {
  const Workspace space;
  const std::string problem =
      write_affine(space, delay("MODE ? 20000 : 0") + "if (MODE == 2) value = 0;",
                   {{"parameters", {{"MODE", {0, 1, 2}}}}});
  const auto result = space.result({"tune", problem, "--strategy", "exhaustive", "--workers", "1"});
  CHECK(status_by_mode(result) == Statuses{{0, "ok"}, {1, "too_slow"}, {2, "wrong_result"}});
  CHECK(result["trials"][1]["bound_ms"] > 0);
  CHECK(result["trials"][1]["time_ms"].is_null());
}

TEST_CASE("without a stated default, the first configuration that runs is the reference") {
  const Workspace space;
  const std::string problem =
      write_affine(space, "\n#if MODE == 0\n#error no\n#endif\nif (MODE == 2) value = 0;",
                   {{"default", nullptr}, {"parameters", {{"MODE", {0, 1, 2}}}}});
  for (const int reused : {0, 3}) {
    const auto result = space.result({"tune", problem});
    CHECK(status_by_mode(result) == Statuses{{0, "compile_error"}, {1, "ok"}, {2, "wrong_result"}});
    CHECK(result["default"]["config"]["MODE"] == 1);
    CHECK(result["default_is_reference"] == true);
    CHECK(count_reused(result) == reused);
  }
  // The reference stays when a configuration with other results is listed first.
  nlohmann::json widened = nlohmann::json::parse(read_text(problem, mebibyte));
  widened["parameters"]["MODE"] = {2, 1};
  const auto result =
      space.result({"tune", space.write("affine.json", widened.dump()), "--retry-failed"});
  CHECK(status_by_mode(result) == Statuses{{1, "ok"}, {2, "wrong_result"}});
}

TEST_CASE("when every early candidate fails for one cause, the run stops and names it") {
  const Workspace space;
  const std::string problem =
      write_affine(space, "value += misspelt * MODE;",
                   {{"default", nullptr}, {"parameters", {{"MODE", "range(200)"}}}});
  const Outcome outcome = space.ocltune({"tune", problem, "--budget", "200", "--json"});
  CHECK(outcome.status == 1);
  CHECK(outcome.errors.find("misspelt") != std::string::npos);
  CHECK(outcome.json()["trials"].size() < 20);
  CHECK(outcome.json()["best"].is_null());
}

TEST_CASE("when no new worker can use the device, the best so far is kept") {
  const Workspace space;
  // The fill works once. In the worker that replaces the first, it is fatal.
  const std::string fill =
      "test -e used && kill -KILL $PPID; touch used; /usr/bin/python3 -c "
      "'import numpy, sys; numpy.save(sys.argv[1] + \"/in.npy\", numpy.arange(4096))' $0";
  const std::string problem =
      write_affine(space, "if (MODE == 1) in[i] = -1;",
                   {{"parameters", {{"MODE", {0, 1, 2}}}},
                    {"buffers", {{"in", {{"fill", {{"command", {"sh", "-c", fill}}}}}}}}});
  const auto result = space.result({"tune", problem, "--strategy", "exhaustive", "--workers", "1"});
  CHECK(result["end"] == "device_lost");
  CHECK(status_by_mode(result) == Statuses{{0, "ok"}, {1, "bad_write"}});
  CHECK(result["best"]["config"]["MODE"] == 0);
}

}  // namespace
}  // namespace ocltune::testing
