#include <chrono>
#include <thread>

#include "kernel_problem.hpp"

using namespace ocltune::testing;
using nlohmann::json;

namespace {

const char* const scale_source = R"(
kernel void scale(global const float* x, global float* y) {
  local float kept[64 * KEPT];
  kept[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[get_global_id(0)] = 2 * kept[get_local_id(0)] * (1 + OFF);
})";

class Scale : public Workspace {
 public:
  Scale() { write("scale.cl", scale_source); }

  Outcome call(std::vector<std::string> arguments,
               const std::vector<std::string>& environment = {}) const {
    write("scale.json", problem.dump());
    arguments.insert(arguments.begin() + 1, "scale.json");
    if (arguments.front() == "tune") {
      arguments.insert(arguments.end(), {"--strategy=exhaustive", "--no-sanitize"});
    }
    return ocltune(arguments, environment);
  }

  json tune(std::vector<std::string> options,
            const std::vector<std::string>& environment = {}) const {
    options.insert(options.begin(), {"tune", "--json"});
    const Outcome outcome = call(options, environment);
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    return outcome.json();
  }

  json problem = json::parse(R"({
    "source": "scale.cl", "parameters": {"KEPT": [2, 1], "OFF": [0]},
    "buffers": {"x": {"type": "float", "count": 256, "fill": [1, 2]},
                "y": {"type": "float", "count": 256, "output": true}},
    "launches": [{"kernel": "scale", "args": ["x", "y"], "global": [256], "local": [64]}]})");
};

std::vector<std::string> statuses(const json& result, const std::string& parameter) {
  std::map<json, std::string> by_value;
  for (const json& trial : result["trials"]) by_value[trial["config"][parameter]] = trial["status"];
  std::vector<std::string> all;
  all.reserve(by_value.size());
  for (const auto& [value, status] : by_value) all.push_back(status);
  return all;
}

}  // namespace

TEST_CASE("a metric is measured only when it is asked for, and then serves every command") {
  const Scale scale;
  CHECK_FALSE(scale.tune({})["trials"][0].contains("metrics"));
  const json result =
      scale.tune({"--objective=local_mem_bytes", "--metrics=compile_ms,private_mem_bytes"});
  CHECK(result["best"]["config"]["KEPT"] == 1);
  for (const json& trial : result["trials"]) {
    CHECK(trial["metrics"]["local_mem_bytes"] == 256 * trial["config"]["KEPT"].get<int>());
    CHECK(trial["metrics"]["compile_ms"] > 1);
    CHECK(trial["metrics"].contains("private_mem_bytes"));
  }
  check_says(scale.call({"explain", "--objective=compile_ms"}), 0,
             {"2 with a value of compile_ms"});
  check_says(scale.call({"export", "--trials", "-o", "trials.csv"}), 0, {});
  check_says(scale.ocltune({"explain", "trials.csv", "--objective=local_mem_bytes"}), 0,
             {"2 with a value of local_mem_bytes"});
  check_says(scale.call({"tune", "--metrics=energy"}), 2, {"energy_j"});
}

TEST_CASE("energy is the power that powercap shows over the time of a run") {
  const Scale scale;
  const std::vector<std::string> environment = {"OCLTUNE_SYSFS=" + scale.path("sys")};
  check_says(scale.call({"tune", "--objective=energy_j"}, environment), 2,
             {"energy cannot be measured", "no RAPL zone"});

  const std::string zone = "sys/class/powercap/intel-rapl:0/";
  scale.write(zone + "name", "package-0\n");
  scale.write(zone + "max_energy_range_uj", "40000000\n");
  // The package draws 50 W, so this small counter wraps around several times.
  const auto update = [&] {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    scale.write(zone + "next", std::to_string(now / std::chrono::nanoseconds(20) % 40'000'000));
    std::filesystem::rename(scale.path(zone + "next"), scale.path(zone + "energy_uj"));
  };
  update();
  const std::jthread package([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); update())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
  const json result = scale.tune({"--objective=energy_j"}, environment);
  for (const json& trial : result["trials"]) {
    const double power_w = trial["metrics"]["power_w"];
    CHECK(power_w == doctest::Approx(50).epsilon(0.5));
    CHECK(trial["metrics"]["energy_j"].get<double>() * 1000 / trial["time_ms"].get<double>() ==
          doctest::Approx(power_w));
  }
}

TEST_CASE("only a limit on the error loosens the comparison, and only for its own tuning") {
  Scale scale;
  scale.problem["parameters"] = {{"KEPT", {1}}, {"OFF", {0, 0.003, 0.05}}};
  const std::vector<std::string> strict = {"ok", "wrong_result", "wrong_result"};
  CHECK(statuses(scale.tune({"--objective=-error"}), "OFF") == strict);
  const json loose = scale.tune({"--objective=-error", "--require=error < 1e-2"});
  CHECK(statuses(loose, "OFF") == std::vector<std::string>{"ok", "ok", "wrong_result"});
  CHECK(loose["best"]["metrics"]["error"].get<double>() == doctest::Approx(0.003).epsilon(1e-5));
  CHECK(statuses(scale.tune({}), "OFF") == strict);

  scale.problem["buffers"]["x"]["fill"] = 1;
  scale.problem["buffers"]["y"]["fill"] = 2.01;
  scale.problem["buffers"]["y"]["expect"] = {{"formula", 2}};
  check_says(scale.call({"tune", "--require=error < 1e-2"}), 2, {"would pass untouched"});
}

TEST_CASE("a buffer is kept as half where the limit allows it") {
  const Workspace folder;
  const auto run = [&](const std::string& requirement) {
    return folder
        .ocltune({"run", example("precision/precision.json"), "--size=n=1001", "--json",
                  "--config=REAL=half", "--metrics=error", "--require=" + requirement})
        .json();
  };
  const json loose = run("error < 1e-3");
  CHECK(loose["status"] == "ok");
  CHECK(loose["metrics"]["error"] > 1e-4);
  CHECK(run("error < 1e-4")["status"] == "wrong_result");
  CHECK(run("time_ms < 1000")["status"] == "wrong_result");
}

TEST_CASE("cold trials are not warm ones, and the summary says which they are") {
  Scale scale;
  check_says(scale.call({"tune"}), 0, {"the times are warm"});
  scale.problem["cache"] = "cold";
  const Outcome cold = scale.call({"tune", "--budget=1", "--workers=1"});
  check_says(cold, 0, {"emptied before each run"});
  CHECK_FALSE(cold.says("from the store"));
  scale.problem["cache"] = "could";
  check_says(scale.call({"tune"}), 2, {"cache", "cold"});
}

TEST_CASE("one worker computes the reference for all") {
  Scale scale;
  scale.problem["parameters"]["KEPT"] = {1, 2, 3, 4};
  scale.write("reference.py", R"(import numpy, sys, time
open(sys.argv[1], "a").write("ran\n")
time.sleep(0.1)
numpy.save(sys.argv[2] + "/y.npy", 2 * numpy.load(sys.argv[2] + "/x.npy"))
)");
  scale.problem["reference"] = {{"command", {debian_python, "reference.py", scale.path("log")}}};
  const auto runs_with = [&](const std::string& workers) {
    std::filesystem::remove(scale.store());
    scale.write("log", "");
    scale.tune({"--workers=" + workers});
    return std::filesystem::file_size(scale.path("log"));
  };
  CHECK(runs_with("3") == runs_with("1"));
}
