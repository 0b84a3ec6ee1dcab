#include <doctest/doctest.h>

#include <filesystem>

#include "ocltune/device/devices.hpp"
#include "ocltune/store/store.hpp"
#include "scale_problem.hpp"

namespace ocltune::testing {
namespace {

using doctest::Approx;
using nlohmann::json;

constexpr const char* probing = "measuring the device's ceilings";
constexpr const char* two_variants = R"("flops": "WAY + 1", "bytes": 8000)";

void store_limits(const Workspace& workspace, const Scope& figures) {
  Store(workspace.store()).put_limits(select_device("").info, figures);
}

TEST_CASE("probe measures every figure, and space uses them") {
  const Workspace workspace;
  const json limits = workspace.result({"probe"})["limits"];
  for (const char* name :
       {"float_gflops", "global_read_gbs", "global_write_gbs", "global_update_gbs",
        "global_read_ns", "global_latency_ns", "local_read_gbs", "local_write_gbs",
        "local_latency_ns", "launch_round_trip_us", "upload_gbs", "download_gbs"}) {
    INFO(name);
    CHECK(limits.at(name).get<double>() > 0);
  }
  CHECK(limits["working_set_bytes"] > select_device("").info.limit("global_mem_cache_size"));

  const Outcome space =
      workspace.ocltune({"space", write_scale_problem(workspace, two_variants), "--json"});
  CHECK_FALSE(space.says(probing));
  CHECK(space.json()["ceilings"]["gflops"] == limits["float_gflops"]);
  CHECK(space.json()["variants"].size() == 2);
}

TEST_CASE("the kernels for GPUs give right results under Oclgrind, without races") {
  const Workspace workspace;
  const std::string problem =
      write_scale_problem(workspace, R"("flops": "n", "bytes": "n", "local_bytes": "n")");
  const std::string log = workspace.path("oclgrind.log");
  const Outcome outcome =
      workspace.ocltune({"space", problem, "--json"},
                        {"oclgrind", "--data-races", "--max-wgsize", "8", "--log", log});
  INFO(outcome.errors);
  for (const char* ceiling : {"gflops", "gbs", "local_gbs"}) {
    CHECK(outcome.json()["ceilings"][ceiling].is_number());
  }
  CHECK(std::filesystem::file_size(log) == 0);
}

TEST_CASE("tune probes once, and only what the counts need") {
  const Workspace workspace;
  const std::string problem = write_scale_problem(workspace, R"("flops": "2 * n", "bytes": 0)");
  const Outcome first = workspace.ocltune({"tune", problem, "--json"});
  CHECK(first.says(probing));
  const json roofline = first.json()["roofline"];
  const double time_ms = first.json()["best"]["time_ms"];
  CHECK(roofline["gflops"].get<double>() == Approx(2048 / 1e6 / time_ms));
  CHECK(roofline["bound_by"] == "compute");
  CHECK(roofline["share"].get<double>() * time_ms / roofline["floor_ms"].get<double>() ==
        Approx(1));
  CHECK(roofline["ceilings"]["gbs"].is_null());

  const Outcome second = workspace.ocltune({"tune", problem});
  CHECK_FALSE(second.says(probing));
  CHECK(second.says("bound by compute"));
}

TEST_CASE("a winner above the memory ceiling is explained, and has no share") {
  const Workspace workspace;
  store_limits(workspace, {{"global_read_gbs", 1e-9}});
  const json roofline =
      workspace.result({"tune", write_scale_problem(workspace, R"("bytes": "4 * n")")})["roofline"];
  CHECK(roofline["share"].is_null());
  CHECK(roofline["above_ceiling"].get<std::string>().find("cache") != std::string::npos);
}

TEST_CASE("a bad count is refused by space before probing, and costs tune only the roofline") {
  const Workspace workspace;
  const std::string problem = write_scale_problem(workspace, R"("bytes": "-n")");
  const Outcome space = workspace.ocltune({"space", problem});
  CHECK(space.status == 2);
  CHECK(space.says("bytes: '-n' gives -1024"));
  CHECK_FALSE(std::filesystem::exists(workspace.store()));
  const json tuned = workspace.result({"tune", problem});
  CHECK(tuned["best"].is_object());
  CHECK(tuned["roofline"].is_null());
}

TEST_CASE("space gives a floor for each valid variant, the lowest first") {
  const Workspace workspace;
  store_limits(workspace, {{"float_gflops", 1}, {"global_read_gbs", 1}, {"global_write_gbs", 2}});
  const std::string problem = write_scale_problem(workspace, R"(
      "parameters": {"WAY": [1, 2, 3], "OTHER": [1, 2]}, "constraints": ["WAY != 2"],
      "defines": {"PASSES": "HALF * 2", "HALF": "6 // WAY"}, "flops": "PASSES * 1e6", "bytes": 1e7)");
  const json space = workspace.result({"space", problem});
  CHECK(space["variant_count_exact"] == true);
  CHECK(space["variants"] == json::parse(R"([
    {"config": {"WAY": 3}, "flops": 4e6, "bytes": 1e7, "local_bytes": null, "floor_ms": 5, "bound_by": "memory"},
    {"config": {"WAY": 1}, "flops": 12e6, "bytes": 1e7, "local_bytes": null, "floor_ms": 12, "bound_by": "compute"}])"));

  write_scale_problem(workspace, R"json(
      "parameters": {"WAY": "range(1000)", "OTHER": "range(1000)"}, "flops": "WAY * OTHER + 1")json");
  const json many = workspace.result({"space", problem});
  CHECK(many["variants"].size() == 32);
  CHECK(many["variant_count_exact"] == false);
}

TEST_CASE("without OpenCL, space still gives the counts, and probe says what to install") {
  const Workspace workspace;
  const std::string no_drivers = "OCL_ICD_VENDORS=" + workspace.path(".");
  const json space =
      workspace.result({"space", write_scale_problem(workspace, two_variants)}, {no_drivers});
  CHECK(space["variants"][0]["bytes"] == 8000);
  CHECK(space["variants"][0]["floor_ms"].is_null());
  const Outcome probe = workspace.ocltune({"probe"}, {no_drivers});
  CHECK(probe.status == 2);
  CHECK(probe.says("pocl"));
}

}  // namespace
}  // namespace ocltune::testing
