#include "ocltune/store/formats/t4_writer.hpp"

#include "ocltune/base/version.hpp"
#include "ocltune/runtime/json.hpp"

namespace ocltune {
namespace {

const char* invalidity_of(Status status) {
  switch (status) {
    case Status::ok:
      return "correct";
    case Status::compile_error:
      return "compile";
    case Status::timeout:
    case Status::too_slow:
      return "timeout";
    case Status::wrong_result:
    case Status::bad_write:
      return "correctness";
    default:
      return "runtime";
  }
}

Json result_json(const Trial& trial) {
  Json runtimes = Json::array();
  Json measurements = Json::array();
  if (trial.time_ms) {
    runtimes.push_back(*trial.time_ms);
    measurements.push_back({{"name", "time"}, {"value", *trial.time_ms}, {"unit", "ms"}});
  }
  // What T4 has no words for.
  Json own = {{"status", status_name(trial.status)}, {"cost_ms", trial.cost_ms}};
  if (trial.bound_ms) own["bound_ms"] = *trial.bound_ms;
  return {{"configuration", trial.config},
          {"times", {{"runtimes", runtimes}}},
          {"invalidity", invalidity_of(trial.status)},
          {"correctness", trial.status == Status::ok ? 1 : 0},
          {"measurements", measurements},
          {"objectives", Json::array({"time"})},
          {"ocltune", own}};
}

}  // namespace

std::string recording_t4(const Recording& recording, const DeviceInfo& device) {
  const Json metadata = {{"timeunit", "milliseconds"},
                         {"autotuner", "ocltune"},
                         {"autotuner_version", version()},
                         {"device", device.name}};
  std::string text =
      "{\"schema_version\": \"1.0.0\",\n\"metadata\": " + json_text(metadata) + ",\n\"results\": [";
  const char* separator = "\n";
  for (const Observation& row : recording.rows) {
    text += separator + json_text(result_json(to_trial(recording.space, row)));
    separator = ",\n";
  }
  return text + "\n]}\n";
}

}  // namespace ocltune
