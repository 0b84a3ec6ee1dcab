#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/recording.hpp"
#include "ocltune/store/formats/t4_writer.hpp"

namespace ocltune {
namespace {

using Names = std::vector<std::string>;

Recording read_with(const std::string& text, const Names& metrics = {}) {
  return read_recording(TemporaryFolder().write("runs", text), metrics);
}

TEST_CASE("named columns of a CSV are metrics, and no parameters") {
  const std::string csv =
      "\xEF\xBB\xBFPower (W);x;time_ms;area\r\n1,5;1;2;-7\r\n;2;;\r\nN/A;3;4;9\r\n";
  const Recording recording = read_with(csv, {"power_w", "area"});
  CHECK(recording.space.parameters().size() == 1);
  CHECK(to_trial(recording, 0).metrics == Scope{{"area", -7}, {"power_w", 1.5}, {"time_ms", 2}});
  CHECK(to_trial(recording, 1).metrics.empty());
  CHECK(to_trial(recording, 2).metrics == Scope{{"area", 9}, {"time_ms", 4}});
  CHECK_THROWS_WITH(read_with(csv, {"aera"}), doctest::Contains("'area'"));
  CHECK_THROWS_WITH(read_with("x,time_ms,p\n1,2,3 W\n", {"p"}),
                    doctest::Contains(":2: column 'p': '3 W' is not a number"));
}

TEST_CASE("metrics read back from the CSV and the T4 that ocltune writes") {
  for (const bool has_time : {true, false}) {
    std::vector<Trial> trials;
    for (const int x : {1, 2}) {
      trials.push_back({.config = {{"x", x}}, .time_ms = x});
      trials.back().metrics = {{"area", 8 * x}, {"energy_j", 0.5 / x}, {"wait_us", x - 2}};
      if (has_time) trials.back().metrics["time_ms"] = x;
    }
    trials.push_back({.config = {{"x", 3}}, .status = Status::crash});
    const Recording recording = to_recording(trials);
    for (const std::string& text : {recording_csv(recording), recording_t4(recording, {})}) {
      INFO(text);
      const Recording back = read_with(text);
      CHECK(back.objective.value_or("time_ms") == (has_time ? "time_ms" : "area"));
      for (std::size_t row = 0; row < trials.size(); ++row) {
        CHECK(to_trial(back, row).config == trials[row].config);
        CHECK(to_trial(back, row).metrics == trials[row].metrics);
      }
    }
  }
}

TEST_CASE("a parameter that was appended to a recording stays one") {
  for (const char* rows : {"1,ok,2,0,0.5\n1,ok,3,0,1.5\n", "1,ok,2,0,64\n2,ok,3,0,128\n"}) {
    const Recording recording = read_with(std::string("x,status,time_ms,cost_ms,alpha\n") + rows);
    CHECK(recording.space.parameters().size() == 2);
    CHECK(recording.metrics.empty());
  }
}

TEST_CASE("a cache of Kernel Tuner keeps what its metrics and observers gave") {
  const Recording recording = read_with(R"({"tune_params_keys": ["x"], "cache": {
      "1": {"x": 1, "time": 2, "times": [2, 2], "nvml_energy": 0.25, "GFLOP/s": 9,
            "compile_time": 70, "timestamp": "2024-01-01"},
      "2": {"x": 2, "time": "RuntimeFailedConfig"}}})");
  CHECK(metric_names(recording) == Names{"gflop_s", "nvml_energy"});
  CHECK(to_trial(recording, 0).metrics.at("time_ms") == 2);
  CHECK(to_trial(recording, 1).metrics.empty());
}

TEST_CASE("an expression over the metrics can rank a recording") {
  Recording recording =
      read_with("x,status,time_ms,power\n1,ok,2,10\n2,ok,3,\n3,too_slow,40,\n", {"power"});
  Recording misspelt = recording;
  CHECK_THROWS_WITH(rank_by(misspelt, Expression("powr")), doctest::Contains("'power'"));
  rank_by(recording, Expression("power * time_ms + x"));
  CHECK(recording.rows[0].value == 21);
  CHECK_FALSE(recording.rows[1].has_cost());
  CHECK_FALSE(recording.rows[2].has_cost());
}

}  // namespace
}  // namespace ocltune
