#include "ocltune/tuner/formats/recording.hpp"

#include <algorithm>
#include <map>

#include "ocltune/tuner/formats/csv_table.hpp"

namespace ocltune {
namespace {

bool has_bound(Status status) { return status == Status::too_slow || status == Status::timeout; }

/// Gathers a column of values into a parameter, and gives each row its level.
template <typename ValueAt>
Parameter gather(const std::string& name, std::vector<Observation>& rows, ValueAt value_at) {
  std::map<Value, Level> levels;
  for (std::size_t row = 0; row < rows.size(); ++row) levels.emplace(value_at(row), 0);
  if (levels.size() > max_levels) throw Error(name + " has too many values");
  Parameter parameter{name};
  for (auto& [value, level] : levels) {
    level = static_cast<Level>(parameter.values.size());
    parameter.values.push_back(value);
  }
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row].point.push_back(levels.at(value_at(row)));
  return parameter;
}

Recording assemble(std::vector<Parameter> parameters, std::vector<Observation> rows) {
  PointList points(parameters.size());
  for (const Observation& row : rows) points.push_back(row.point);
  return {Space(std::move(parameters), points), std::move(rows)};
}

}  // namespace

Recording read_recording(const std::filesystem::path& file) {
  const CsvTable table(file);
  const auto status = table.find_column("status");
  const auto time = table.find_column("time_ms");
  const auto cost = table.find_column("cost_ms");
  if (!time) throw table.error("has no column 'time_ms'");
  std::vector<Observation> rows(table.rows());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (status) rows[row].status = parse_status(lower_case(table.cell(row, *status)));
    if (!table.cell(row, *time).empty()) rows[row].value = table.value(row, *time).number();
    if (cost && !table.cell(row, *cost).empty())
      rows[row].cost_ms = table.value(row, *cost).number();
  }
  std::vector<Parameter> parameters;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    if (column == status || column == time || column == cost) continue;
    parameters.push_back(gather(table.header()[column], rows,
                                [&](std::size_t row) { return table.value(row, column); }));
  }
  return assemble(std::move(parameters), std::move(rows));
}

Recording to_recording(const std::vector<Trial>& trials) {
  std::vector<Observation> rows;
  rows.reserve(trials.size());
  for (const Trial& trial : trials) {
    const std::optional<double> value = has_bound(trial.status) ? trial.bound_ms : trial.time_ms;
    rows.push_back({{}, trial.status, value.value_or(0), trial.cost_ms});
  }
  std::vector<Parameter> parameters;
  for (const std::string& name : names_of(trials.empty() ? Config() : trials.front().config)) {
    parameters.push_back(
        gather(name, rows, [&](std::size_t row) { return trials[row].config.at(name); }));
  }
  return assemble(std::move(parameters), std::move(rows));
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
  for (const Parameter& parameter : parameters) csv += csv_cell(parameter.name) + ',';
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
