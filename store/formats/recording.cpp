#include "ocltune/store/formats/recording.hpp"

#include <algorithm>

#include "ocltune/base/text.hpp"
#include "ocltune/store/formats/json_rows.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

bool has_bound(Status status) { return status == Status::too_slow || status == Status::timeout; }

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

struct OutcomeColumns {
  std::optional<std::size_t> status;
  std::optional<std::size_t> time;
  std::optional<std::size_t> cost;
};

/// Such a column would otherwise pass for a parameter.
void refuse_other_units(const CsvTable& table, const OutcomeColumns& outcome) {
  for (const std::string& name : table.header()) {
    const std::string loose = loose_name(name);
    const std::string quantity = loose.substr(0, loose.find('_'));
    const std::string unit = loose.substr(std::min(loose.size(), quantity.size() + 1));
    const bool is_cost = quantity == "cost";
    if (!is_cost && !is_one_of(quantity, {"time", "runtime", "duration", "elapsed"})) continue;
    if (is_one_of(unit, {"s", "sec", "secs", "seconds", "us", "µs", "μs", "ns", "min"}) ||
        (!is_cost && !outcome.time && is_one_of(unit, {"", "ms"}))) {
      throw table.error("the column " + in_quotes(name) + " must hold milliseconds and be named '" +
                        (is_cost ? "cost_ms" : "time_ms") +
                        "'; convert and rename it, or remove it");
    }
  }
}

std::vector<std::size_t> parameter_columns(const CsvTable& table, const OutcomeColumns& outcome) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    if (column == outcome.status || column == outcome.time || column == outcome.cost) continue;
    if (is_one_of(loose_name(table.header()[column]),
                  {"note", "notes", "remark", "remarks", "comment", "comments", "unnamed_0"})) {
      continue;
    }
    if (!table.header()[column].empty()) {
      columns.push_back(column);
      continue;
    }
    // Data frames write their row numbers in a first column without a name.
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (table.cell(row, column).empty() || (column == 0 && table.value(row, 0).is_integer())) {
        continue;
      }
      throw table.error("column " + std::to_string(column + 1) + " has no name; name or remove it");
    }
  }
  if (columns.size() > max_parameters) {
    throw table.error("has more parameters than the limit of " + std::to_string(max_parameters));
  }
  std::ranges::sort(columns, comes_first, [&](std::size_t i) { return table.header()[i]; });
  return columns;
}

/// Nothing for a cell that is empty, or says so.
std::optional<double> duration_ms(const CsvTable& table, std::size_t row, std::size_t column) {
  const Value value = table.value(row, column);
  if (value.is_number() && value.number() >= 0) return value.number();
  if (is_one_of(loose_name(value.text()), {"", "na", "n_a", "nan", "null", "none", "inf"})) {
    return std::nullopt;
  }
  throw table.error(row, column,
                    in_quotes(table.cell(row, column)) +
                        " is not a time; write milliseconds as a plain number, or nothing");
}

Observation read_outcome(const CsvTable& table, std::size_t row, const OutcomeColumns& columns) {
  Observation outcome;
  const std::string_view status = columns.status ? table.cell(row, *columns.status) : "";
  try {
    if (!status.empty()) outcome.status = parse_status(loose_name(status));
  } catch (const Error& error) {
    throw table.error(row, *columns.status, error.what());
  }
  if (columns.cost) outcome.cost_ms = duration_ms(table, row, *columns.cost).value_or(0);
  if (outcome.status != Status::ok && !has_bound(outcome.status)) return outcome;
  const std::optional<double> time_ms = duration_ms(table, row, *columns.time);
  outcome.value = time_ms.value_or(0);
  if (status.empty() && !time_ms) outcome.status = Status::launch_error;
  if (outcome.status == Status::ok && outcome.value == 0) {
    throw table.error(row, *columns.time,
                      "needs a time above zero; for a run that failed, leave the time empty and "
                      "give a status such as launch_error");
  }
  return outcome;
}

Recording read_csv(const CsvTable& table) {
  const OutcomeColumns outcome{table.find_column("status"), table.find_column("time_ms"),
                               table.find_column("cost_ms")};
  refuse_other_units(table, outcome);
  if (!outcome.time) {
    throw table.error("has no column 'time_ms'; add it, or rename the one with the times");
  }
  if (table.rows() == 0) {
    throw table.error("has a header but no rows; add one for each measurement");
  }
  TablePoints gathered = gather_points(table, parameter_columns(table, outcome));
  std::vector<Observation> rows;
  rows.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows.push_back(read_outcome(table, row, outcome));
    rows.back().point = std::move(gathered.points[row]);
  }
  return assemble_recording(std::move(gathered.parameters), std::move(rows));
}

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
  if (!is_json_object(text)) {
    return read_csv(CsvTable(file, text, {"status", "time_ms", "cost_ms"}));
  }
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

std::string recording_csv(const Recording& recording) {
  const std::vector<Parameter>& parameters = recording.space.parameters();
  std::string csv;
  for (const Parameter& parameter : parameters) {
    if (is_one_of(parameter.name, {"status", "time_ms", "cost_ms"})) {
      throw Error("a recording cannot hold a parameter named " + in_quotes(parameter.name) +
                  "; rename the parameter");
    }
    csv += csv_cell(parameter.name) + ',';
  }
  csv += "status,time_ms,cost_ms\n";
  for (const Observation& row : recording.rows) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      csv += csv_cell(parameters[i].values[row.point[i]].text()) + ',';
    }
    const bool has_time = row.status == Status::ok || (has_bound(row.status) && row.value != 0);
    csv += std::string(status_name(row.status)) + ',' + (has_time ? Value(row.value).text() : "") +
           ',' + Value(row.cost_ms).text() + '\n';
  }
  return csv;
}

}  // namespace ocltune
