#include "ocltune/store/formats/recording.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/store/formats/csv_recording.hpp"
#include "ocltune/store/formats/json_rows.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

std::optional<Recording> read_json(const ResultsJson& json) {
  const auto has = [&](const char* key) {
    return json.root().IsObject() && json.root().HasMember(key);
  };
  // A problem file has a key "cache" too, which holds a word.
  if ((has("cache") && !member(json.root(), "cache").IsString()) || has("tune_params_keys") ||
      has("device_name")) {
    return read_kernel_tuner_cache(json);
  }
  if (has("results") || has("metadata") || has("schema_version")) return read_t4_results(json);
  if (has("Results")) throw Error("is in KTT's own format; have KTT write OutputFormat::JSON_T4");
  return std::nullopt;
}

/// A command may also print words and lists, which no table of results can rank.
Scope numeric_metrics(const Trial& trial) {
  Scope metrics = trial.metrics;
  std::erase_if(metrics, [&](const auto& metric) {
    return !metric.second.is_number() || !std::isfinite(metric.second.number()) ||
           trial.config.contains(metric.first);
  });
  if (trial.status != Status::ok || metrics.size() == metrics.count("time_ms")) metrics.clear();
  return metrics;
}

}  // namespace

std::optional<Recording> read_if_recording(const std::filesystem::path& file,
                                           const std::vector<std::string>& metrics) {
  std::string text = read_table_text(file);
  if (!is_json_object(text)) return read_csv_recording(file, text, metrics);
  return at_place(file.string(), [&] { return read_json(ResultsJson(std::move(text))); });
}

Recording read_recording(const std::filesystem::path& file,
                         const std::vector<std::string>& metrics) {
  if (auto recording = read_if_recording(file, metrics)) return std::move(*recording);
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
  Recording recording = assemble_recording(std::move(parameters), std::move(rows));
  for (const Trial& trial : trials) recording.metrics.push_back(numeric_metrics(trial));
  const std::vector<std::string> metrics = metric_names(recording);
  if (metrics.empty()) {
    recording.metrics.clear();
  } else if (std::ranges::any_of(recording.metrics, lacks_time)) {
    rank_by(recording, Expression(metrics.front()));
  }
  return recording;
}

Trial to_trial(const Space& space, const Observation& row) {
  Trial trial{.config = space.config(row.point), .status = row.status, .cost_ms = row.cost_ms};
  if (row.status == Status::ok) trial.time_ms = row.value;
  if (has_bound(row.status) && row.value != 0) trial.bound_ms = row.value;
  return trial;
}

Trial to_trial(const Recording& recording, std::size_t row) {
  Trial trial = to_trial(recording.space, recording.rows[row]);
  if (!recording.metrics.empty()) trial.metrics = recording.metrics[row];
  return trial;
}

std::vector<std::string> metric_names(const Recording& recording) {
  std::set<std::string> names;
  for (const Scope& metrics : recording.metrics) {
    for (const auto& [name, value] : metrics) names.insert(name);
  }
  names.erase("time_ms");
  return {names.begin(), names.end()};
}

void rank_by(Recording& recording, const Expression& objective) {
  const bool holds_times = !recording.objective;
  if (objective.text() == recording.objective.value_or("time_ms")) return;
  std::string first_error;
  for (std::size_t index = 0; index < recording.rows.size(); ++index) {
    Observation& row = recording.rows[index];
    const double earlier = std::exchange(row.value, 0);
    if (row.status != Status::ok) continue;
    Scope scope = recording.space.config(row.point);
    if (holds_times) scope["time_ms"] = earlier;
    if (!recording.metrics.empty()) scope.merge(Scope(recording.metrics[index]));
    try {
      row.value = objective.evaluate(scope).number();
      if (!std::isfinite(row.value)) throw Error("it is not a finite number");
    } catch (const Error& error) {
      if (first_error.empty()) first_error = error.what();
      row = {row.point, Status::too_slow, 0, row.cost_ms};
    }
  }
  if (!first_error.empty() &&
      std::ranges::count(recording.rows, Status::ok, &Observation::status) == 0) {
    throw Error(first_error);
  }
  recording.objective = objective.text();
  if (objective.text() == "time_ms") recording.objective.reset();
}

}  // namespace ocltune
