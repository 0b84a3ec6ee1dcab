#include "ocltune/store/formats/t4_writer.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "ocltune/base/version.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/runtime/json.hpp"

namespace ocltune {
namespace {

/// T4 has "timeout" too, but KTT refuses a file that holds it.
const char* invalidity_of(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::compile_error:
      return "compile";
    case Status::wrong_result:
    case Status::bad_write:
      return "correctness";
    default:
      return "runtime";
  }
}

const char* unit_of(std::string_view metric) {
  if (metric == "energy_j") return "J";
  if (metric == "power_w") return "W";
  if (metric.ends_with("_bytes")) return "B";
  return metric.ends_with("_ms") ? "ms" : "";
}

/// `objective` is the name of the measurement that ranks it.
Json result_json(Trial trial, const std::string& objective, const std::string& timestamp) {
  if (const auto time = trial.metrics.extract("time_ms")) {
    trial.time_ms = time.mapped().number();
  } else if (!trial.metrics.empty()) {
    trial.time_ms.reset();
  }
  Json measurements = Json::array();
  if (trial.time_ms) {
    measurements.push_back({{"name", "time"}, {"value", *trial.time_ms}, {"unit", "ms"}});
  }
  for (const auto& [name, value] : trial.metrics) {
    measurements.push_back({{"name", name}, {"value", value.number()}, {"unit", unit_of(name)}});
  }
  // What T4 has no words for.
  Json own = {{"status", status_name(trial.status)}, {"cost_ms", trial.cost_ms}};
  if (trial.bound_ms) own["bound_ms"] = *trial.bound_ms;
  for (const auto& [name, value] : trial.config) {
    // Other tuners put numbers in quotes too.
    if (value.is_word() && Value::from_text(value.word()).is_number()) own["words"].push_back(name);
  }
  // KTT needs each of these, and one runtime even for a failure. A cost is not stored in parts.
  const double runtime_ms = trial.time_ms.value_or(trial.bound_ms.value_or(0));
  const Json times = {{"compilation_time", 0.0},
                      {"runtimes", Json::array({runtime_ms})},
                      {"framework", std::max(0.0, trial.cost_ms - runtime_ms)},
                      {"search_algorithm", 0.0},
                      {"validation", 0.0}};
  return {{"timestamp", timestamp},
          {"configuration", trial.config},
          {"times", times},
          {"invalidity", invalidity_of(trial.status)},
          {"correctness", trial.status == Status::ok ? 1 : 0},
          {"measurements", measurements},
          {"objectives", Json::array({objective})},
          {"ocltune", own}};
}

}  // namespace

std::string recording_t4(const Recording& recording, const DeviceInfo& device) {
  const std::string timestamp = fmt::format("{:%F %T}+00:00", fmt::gmtime(std::time(nullptr)));
  Json metadata = {{"timeunit", "milliseconds"},     {"autotuner", "ocltune"},
                   {"autotuner_version", version()}, {"timestamp", timestamp},
                   {"compute_api", "OpenCL"},        {"platform", device.platform},
                   {"device", device.name}};
  if (!recording.outputs_checked) metadata["outputs_checked"] = false;
  std::string text =
      "{\"schema_version\": \"1.0.0\",\n\"metadata\": " + json_text(metadata) + ",\n\"results\": [";
  const char* separator = "\n";
  const bool has_times = std::ranges::none_of(recording.metrics, lacks_time);
  const std::string objective = has_times ? "time" : metric_names(recording).front();
  for (std::size_t row = 0; row < recording.rows.size(); ++row) {
    text += separator + json_text(result_json(to_trial(recording, row), objective, timestamp));
    separator = ",\n";
  }
  return text + "\n]}\n";
}

}  // namespace ocltune
