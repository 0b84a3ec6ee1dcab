#include "ocltune/store/formats/recording.hpp"

#include <algorithm>

#include "ocltune/store/formats/csv_recording.hpp"
#include "ocltune/store/formats/json_rows.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

std::optional<Recording> read_json(const ResultsJson& json) {
  const auto has = [&](const char* key) {
    return json.root().IsObject() && json.root().HasMember(key);
  };
  if (has("cache") || has("tune_params_keys") || has("device_name")) {
    return read_kernel_tuner_cache(json);
  }
  if (has("results") || has("metadata") || has("schema_version")) return read_t4_results(json);
  if (has("Results")) throw Error("is in KTT's own format; have KTT write OutputFormat::JSON_T4");
  return std::nullopt;
}

}  // namespace

std::optional<Recording> read_if_recording(const std::filesystem::path& file) {
  std::string text = read_table_text(file);
  if (!is_json_object(text)) return read_csv_recording(file, text);
  return at_place(file.string(), [&] { return read_json(ResultsJson(std::move(text))); });
}

Recording read_recording(const std::filesystem::path& file) {
  if (std::optional<Recording> recording = read_if_recording(file)) return std::move(*recording);
  throw Error(file.string() +
              ": has neither the 'results' of T4 nor the 'cache' of Kernel Tuner; give one of "
              "those, or a CSV recording");
}

Recording assemble_recording(std::vector<Parameter> parameters, std::vector<Observation> rows) {
  PointList points(parameters.size());
  for (const Observation& row : rows) points.push_back(row.point);
  return {Space(std::move(parameters), points), std::move(rows)};
}

Recording to_recording(const std::vector<Trial>& trials) {
  std::vector<std::string> names = names_of(trials.empty() ? Config() : trials.front().config);
  std::ranges::sort(names, comes_first);
  std::vector<Parameter> parameters;
  for (const std::string& name : names) {
    parameters.push_back({name});
    for (const Trial& trial : trials) parameters.back().values.push_back(trial.config.at(name));
    sort_values(parameters.back());
  }
  std::vector<Observation> rows;
  for (const Trial& trial : trials) {
    const std::optional<double> value = has_bound(trial.status) ? trial.bound_ms : trial.time_ms;
    rows.push_back({{}, trial.status, value.value_or(0), trial.cost_ms});
    for (const Parameter& parameter : parameters) {
      rows.back().point.push_back(sorted_level(parameter, trial.config.at(parameter.name)));
    }
  }
  return assemble_recording(std::move(parameters), std::move(rows));
}

Trial to_trial(const Space& space, const Observation& row) {
  Trial trial{.config = space.config(row.point), .status = row.status, .cost_ms = row.cost_ms};
  if (row.status == Status::ok) trial.time_ms = row.value;
  if (has_bound(row.status) && row.value != 0) trial.bound_ms = row.value;
  return trial;
}

}  // namespace ocltune
