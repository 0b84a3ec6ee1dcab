#include <doctest/doctest.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/recording.hpp"
#include "ocltune/store/formats/t4_writer.hpp"

namespace ocltune {
namespace {

std::string as_csv(const std::string& text, const std::string& name = "runs") {
  const TemporaryFolder folder;
  write_file(folder.path(name), {text});
  return recording_csv(read_recording(folder.path(name)));
}

void check_refused(const std::string& text, const char* message) {
  CHECK_THROWS_WITH_AS(as_csv(text), doctest::Contains(message), Error);
}

const std::string cache_head = R"({
"device_name": "A \"card\"",
"tune_params_keys": ["x", "kind"],
"tune_params": {"x": [16, 32, 64], "kind": ["a", "b"]},
"objective": "GFLOP/s",
"cache": {)";

const std::vector<std::string> cache_entries = {
    R"("32,a": {"x": 32, "kind": "a", "time": 1.25e-1, "times": [0.1, 0.15], "GFLOP/s": Infinity,
        "compile_time": 100, "benchmark_time": 2.5, "framework_time": 9, "w": {"on": true}})",
    R"("16,b": {"x": 16, "kind": "b", "GFLOP/s": "CompilationFailedConfig", "note": "\u00b5\n"})",
    R"("16,a": {"x": 16, "kind": "a", "time": 12, "__error__": "RuntimeFailedConfig"})",
    R"("64,a": {"x": 64, "kind": "a", "time": 1e+20, "power": NaN, "other": null})",
    R"("64,b": {"x": 64, "kind": "b", "time": 345.5})"};

const std::vector<std::string> cache_rows = {"a,32,ok,0.125,102.5\n", "b,16,compile_error,,0.0\n",
                                             "a,16,launch_error,,0.0\n", "a,64,launch_error,,0.0\n",
                                             "b,64,ok,345.5,0.0\n"};

std::string t4(const std::string& unit, const std::string& results) {
  return R"({"results": [)" + results + R"(], "metadata": {"timeunit": ")" + unit + "\"}}";
}

TEST_CASE("a cache of Kernel Tuner that is cut at any byte gives its complete entries") {
  std::string text = cache_head;
  std::vector<std::size_t> ends;
  for (const std::string& entry : cache_entries) {
    text += (ends.empty() ? "\n" : ",\n") + entry;
    ends.push_back(text.size());
  }
  text += "}\n}";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    INFO(text.substr(0, size));
    std::string rows;
    for (std::size_t i = 0; i < ends.size() && ends[i] <= size; ++i) rows += cache_rows[i];
    if (rows.empty()) {
      CHECK_THROWS_AS(as_csv(text.substr(0, size)), Error);
    } else {
      CHECK(as_csv(text.substr(0, size)) == "kind,x,status,time_ms,cost_ms\n" + rows);
    }
  }
  CHECK(as_csv(text, "cache.csv.gz") == as_csv(text));
}

TEST_CASE("a cache may have its keys sorted, and leaves out what is not in the space") {
  CHECK(as_csv(R"({"cache": {"a": {"on": true, "time": 2}, "b": {"on": 0, "time": "InvalidConfig"}},
                   "tune_params_keys": ["on"]})") == "on,status,time_ms,cost_ms\n1,ok,2.0,0.0\n");
}

TEST_CASE("a damaged cache is refused, naming the place") {
  check_refused(cache_head + "\n" + cache_entries[4] + "\n" + cache_entries[2] + "}}", "line 8");
  check_refused(cache_head + R"("k": {"x": 1, "time": 2}}})", "'k': has no value of 'kind'");
  check_refused(cache_head + R"("k": {"x": 1, "kind": 2}}})", "has no 'time'");
  check_refused(cache_head + "\"k\": " + std::string(100'000, '['), "64 levels");
  check_refused(R"({"parameters": {}})", "neither");
}

TEST_CASE("T4 times are converted from the file's unit, or the measurement's own") {
  const std::string plain = R"({"configuration": {"x": "32"}, "invalidity": "correct",
      "correctness": 1, "times": {"compilation_time": 4000, "runtimes": [400, 600]},
      "measurements": [{"name": "GFLOP/s", "value": 7}, {"name": "time", "value": 250, "unit": ""}]})";
  const std::string header = "x,status,time_ms,cost_ms\n32,ok,";
  const std::string with_rate = "x,status,time_ms,cost_ms,gflop_s\n32,ok,";
  CHECK(as_csv(t4("miliseconds", plain)) == with_rate + "250.0,5000.0,7.0\n");
  CHECK(as_csv(t4("Microseconds", plain)) == with_rate + "0.25,5.0,7.0\n");
  check_refused(t4("ticks", plain), "metadata.timeunit: unknown unit of time 'ticks'");

  const auto with = [](const std::string& rest) {
    return t4("seconds", R"({"configuration": {"x": 32}, )" + rest + "}");
  };
  CHECK(as_csv(with(R"("measurements": [{"name": "Runtime", "value": [1, 2], "unit": "ms"}])")) ==
        header + "1.5,0.0\n");
  CHECK(as_csv(with(R"("measurements": [{"name": "time_us", "value": 500, "unit": "ms"}])")) ==
        header + "0.5,0.0\n");
  CHECK(as_csv(with(R"("times": {"compilation": 1, "runtimes": [1, 2]})")) ==
        header + "1500.0,4000.0\n");
  check_refused(with(R"("measurements": [{"name": "energy", "value": 3}])"),
                "results[0]: has no measurement named 'time'");
  check_refused(t4("ms", plain).substr(0, plain.size() + 15), "cut off");
}

/// Two results, whose runtimes are 800 and 500.
std::string ranked_by(const std::string& name, const std::string& unit, double first,
                      double second) {
  nlohmann::json results;
  for (const auto& [runtime, value] : {std::pair(800, first), std::pair(500, second)}) {
    results.push_back({{"configuration", {{"B", results.size()}}},
                       {"objectives", nlohmann::json::array({name})},
                       {"times", {{"runtimes", nlohmann::json::array({runtime})}}},
                       {"measurements",
                        {{{"name", "time"}, {"value", runtime}},
                         {{"name", name}, {"value", value}, {"unit", unit}}}}});
  }
  return nlohmann::json{{"results", results}}.dump();
}

TEST_CASE("T4's own objective ranks the rows, in its own unit") {
  CHECK(as_csv(ranked_by("TotalDuration", "Microseconds", 800, 500)) ==
        "B,status,time_ms,cost_ms\n0,ok,0.8,0.8\n1,ok,0.5,0.5\n");
  CHECK(as_csv(ranked_by("latency", "s", 1, 2)) ==
        "B,status,time_ms,cost_ms\n0,ok,1000.0,800.0\n1,ok,2000.0,500.0\n");
  const std::string by_score = as_csv(ranked_by("score", "", 0.1, 0.9));
  CHECK(by_score ==
        "B,status,time_ms,cost_ms,\"objective: score\",score\n"
        "0,ok,800.0,800.0,0.1,0.1\n1,ok,500.0,500.0,0.9,0.9\n");
  CHECK(as_csv(by_score) == by_score);
  CHECK(as_csv(ranked_by("GFLOP/s", "", 2, 4)) ==
        "B,status,time_ms,cost_ms,\"objective: 1 / GFLOP/s\",gflop_s\n"
        "0,ok,800.0,800.0,0.5,2.0\n1,ok,500.0,500.0,0.25,4.0\n");
  check_refused(ranked_by("score", "", 1, -1), "results[1]: its objective 'score' is -1");
  check_refused(t4("ms", R"({"configuration": {"x": 1}, "objectives": ["energy"]})"),
                "no measurement named 'energy'");
}

TEST_CASE("T4 that ocltune writes has all that KTT reads") {
  const TemporaryFolder folder;
  const auto written = nlohmann::json::parse(recording_t4(
      read_recording(folder.write("runs.csv", "x,status,time_ms\n1,ok,2\n2,timeout,\n")), {}));
  for (const char* key : {"compute_api", "platform", "device", "timestamp", "timeunit"}) {
    CHECK(written.at("metadata").at(key).is_string());
  }
  for (const auto& result : written.at("results")) {
    CHECK(result.at("timestamp").is_string());
    CHECK(result.at("measurements").is_array());
    CHECK(result.at("times").at("runtimes").at(0).is_number());
    for (const char* key : {"compilation_time", "framework", "validation"}) {
      CHECK(result.at("times").at(key).is_number());
    }
  }
  CHECK(written.at("results").at(1).at("invalidity") == "runtime");
}

TEST_CASE("any word and any name read back from CSV and from T4") {
  const TemporaryFolder folder;
  const Value::List values = {"",    "=1+1", "@SUM", "+A1",   "-O2", "'",    "'a'", "it's", "1.10",
                              "4,4", "7",    "NaN",  "#REF!", "a b", " x\n", -3,    7};
  for (const char* name :
       {"comments", "status", "Time_ms", "cost_ms", "time_us", "unnamed_0", "=A"}) {
    std::vector<Trial> trials;
    for (const Value& value : values)
      trials.push_back({{{name, value}, {"notes", "a"}}, Status::ok, 1});
    const Recording recording = to_recording(trials);
    for (const std::string& text : {recording_csv(recording), recording_t4(recording, {})}) {
      const Recording back = read_recording(folder.write("runs", text));
      for (std::size_t row = 0; row < trials.size(); ++row) {
        CHECK(to_text(back.space.config(back.rows.at(row).point)) == to_text(trials[row].config));
      }
    }
  }
  CHECK(as_csv(R"({"tune_params_keys": ["q"], "cache": {"": {"q": "", "time": 1},
                   "=": {"q": "=1+1", "time": 1}}})") ==
        "q,status,time_ms,cost_ms\n',ok,1.0,0.0\n'=1+1,ok,1.0,0.0\n");
}

TEST_CASE("T4's invalidity and correctness give the status") {
  std::string results;
  for (const std::string rest :
       {R"("invalidity": "compile")", R"("invalidity": "runtime")", R"("invalidity": "timeout")",
        R"("invalidity": "correctness")", R"("invalidity": "constraints")",
        R"("invalidity": "correct", "correctness": 0, "times": {"runtimes": [1]})",
        R"("invalidity": "correct",
           "measurements": [{"name": "time", "value": "CompilationFailedConfig"}])"}) {
    results += (results.empty() ? "" : ",") + (R"({"configuration": {"x": 1}, )" + rest + "}");
  }
  CHECK(as_csv(t4("ms", results)) ==
        "x,status,time_ms,cost_ms\n1,compile_error,,0.0\n1,launch_error,,0.0\n1,timeout,,0.0\n"
        "1,wrong_result,,0.0\n1,wrong_result,,1.0\n1,compile_error,,0.0\n");
  check_refused(t4("ms", results + R"(, {"configuration": {"x": 1, "y": 2}})"), "results[7]");
}

TEST_CASE("T4 that ocltune writes reads back with every status, bound and cost") {
  const std::string csv =
      "mode,x,status,time_ms,cost_ms\na,0.5,ok,0.1234567890123,7.5\nb,1.5,too_slow,40.0,1.0\n"
      "a,1.5,timeout,,2.0\nb,2.5,crash,,3.0\nb,3.5,bad_write,,4.0\na,2.5,compile_error,,5.0\n";
  const TemporaryFolder folder;
  CHECK(as_csv(recording_t4(read_recording(folder.write("runs.csv", csv)), {})) == csv);
}

}  // namespace
}  // namespace ocltune
