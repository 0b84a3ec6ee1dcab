#include <doctest/doctest.h>

#include <filesystem>

#include "scale_problem.hpp"

namespace ocltune::testing {
namespace {

using doctest::Approx;
using nlohmann::json;

const std::vector<std::string> two_devices = {"POCL_DEVICES=pthread basic"};

void check_speedups(const json& row, const json& baseline) {
  CHECK(row["total_ms"] > row["compute_ms"]);
  for (const auto& [time, key] :
       {std::pair{"compute_ms", "speedup"}, {"total_ms", "total_speedup"}}) {
    const json& speedup = row[std::string(key) + "_interval"];
    CHECK(row[key] == speedup["value"]);
    CHECK(speedup["value"].get<double>() ==
          Approx(baseline[time].get<double>() / row[time].get<double>()));
    CHECK(speedup["low"] <= speedup["value"]);
    CHECK(speedup["high"] >= speedup["value"]);
  }
}

json row_named(const json& result, const std::string& prefix) {
  for (const json& row : result["rows"]) {
    if (row["name"].get<std::string>().starts_with(prefix)) return row;
  }
  FAIL("no row for ", prefix);
  return {};
}

TEST_CASE("compare tunes only what the store lacks, and measures against the CPU device") {
  const Workspace workspace;
  const std::string problem = write_scale_problem(workspace);
  const json narrowed = workspace.result({"compare", problem, "--device", "pthread"}, two_devices);
  CHECK(narrowed["rows"].size() == 1);

  const json result = workspace.result({"compare", problem}, two_devices);
  CHECK(row_named(result, "pthread")["tuned_now"] == false);
  CHECK(row_named(result, "basic")["tuned_now"] == true);
  bool has_gpu = false;
  json baseline;
  for (const json& row : result["rows"]) {
    has_gpu = has_gpu || row["type"] == "gpu";
    if (row["baseline"] == true) baseline = row;
  }
  CHECK(baseline["type"] == "cpu");
  CHECK(result["has_gpu"] == has_gpu);
  CHECK(workspace.ocltune({"compare", problem}).says("There is no GPU") != has_gpu);
  for (const json& row : result["rows"]) {
    check_speedups(row, baseline);
    CHECK(row["max_abs_error"] == 0x1p-20);
    CHECK(row["max_rel_error"] == 0x1p-21);
    CHECK(row["mean_abs_error"].get<double>() * 0x1p30 == Approx(1));
  }
}

TEST_CASE("a device without a valid configuration gets a row that says so") {
  const Workspace workspace;
  // The basic device has one compute unit; the other is given two.
  std::vector<std::string> environment = two_devices;
  environment.emplace_back("POCL_MAX_PTHREAD_COUNT=2");
  for (const char* change : {R"("defines": {"WRONG": "device.max_compute_units == 1"})",
                             R"("constraints": ["device.max_compute_units > 1"])"}) {
    const std::string problem = write_scale_problem(workspace, change);
    const json result = workspace.result({"compare", problem}, environment);
    CHECK(row_named(result, "basic")["failure"].is_string());
    CHECK(row_named(result, "basic")["compute_ms"].is_null());
    CHECK(row_named(result, "pthread")["baseline"] == true);
  }
  const Outcome all_wrong =
      workspace.ocltune({"compare", write_scale_problem(workspace, R"("defines": {"WRONG": 1})")});
  CHECK(all_wrong.status == 1);
  CHECK(all_wrong.says("no valid configuration"));
}

TEST_CASE("a sweep compares with the host baseline at each size, in rising order") {
  const Workspace workspace;
  const json result = workspace.result({"compare", "mi", "--device", "cpu", "--budget", "1",
                                        "--size", "columns=24", "--sweep", "sequences=12,8"});
  const json& rows = result["rows"];
  REQUIRE(rows.size() == 4);
  for (const std::size_t host : {0, 2}) {
    CHECK(rows[host]["kind"] == "host");
    CHECK(rows[host]["sizes"]["sequences"] == (host == 0 ? 8 : 12));
    check_speedups(rows[host + 1], rows[host]);
    CHECK(rows[host + 1]["max_abs_error"].get<double>() < 2e-6);
  }
  CHECK(result["sweep"]["break_even"][0]["total"]["ends_faster"] ==
        (rows[3]["total_ms"] < rows[2]["total_ms"]));
}

TEST_CASE("compare refuses bad input before it tunes") {
  const Workspace workspace;
  const std::string problem = write_scale_problem(workspace);
  for (const char* sweep :
       {"n", "n=", "n=8", "n=8,8", "m=8,16", "n=8,,16", "n=8,x", "n=8,-8", "=8,16"}) {
    INFO(sweep);
    const Outcome outcome = workspace.ocltune({"compare", problem, "--sweep", sweep});
    CHECK(outcome.status == 2);
    CHECK(outcome.says("--sweep"));
  }
  CHECK(workspace.ocltune({"compare", problem, "--device", "abacus"}).status == 2);
  write_scale_problem(workspace, R"("constraints": ["WAY > 5"])");
  CHECK(workspace.ocltune({"compare", problem}, two_devices).status == 2);
  CHECK_FALSE(std::filesystem::exists(workspace.store()));
}

}  // namespace
}  // namespace ocltune::testing
