#include "ocltune/store/formats/csv_recording.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/store/formats/csv_metrics.hpp"
#include "ocltune/store/formats/points_table.hpp"
#include "ocltune/store/formats/written_number.hpp"

namespace ocltune {
namespace {

constexpr std::array<std::string_view, 3> fixed_names = {"status", "time_ms", "cost_ms"};
/// Starts the name of a column that ranks the rows in place of their time.
constexpr std::string_view objective_prefix = "objective: ";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

struct OutcomeColumns {
  std::optional<std::size_t> status;
  std::optional<std::size_t> time;
  std::optional<std::size_t> cost;
  std::optional<std::size_t> objective;
  MetricColumns metrics;
  /// No row has a time, so the first metric takes its place.
  bool ranks_by_metric = false;

  /// What ranks the rows.
  std::size_t value() const { return objective ? *objective : *time; }
  bool holds(std::size_t column) const {
    return column == status || column == time || column == cost || column == objective ||
           metrics.contains(column);
  }
};

bool names_notes(std::string_view name) {
  return is_one_of(loose_name(name), {"note", "notes", "remark", "remarks", "comment", "comments"});
}

/// As pandas names the row numbers that it reads back.
bool names_row_numbers(std::string_view name) { return loose_name(name) == "unnamed_0"; }

/// The column that one of this name, such as "time_us", is likely meant for; else empty.
std::string_view misnamed_column(std::string_view name, bool has_time) {
  const std::string loose = loose_name(name);
  const std::string quantity = loose.substr(0, loose.find('_'));
  const std::string unit = loose.substr(std::min(loose.size(), quantity.size() + 1));
  const bool has_other_unit =
      is_one_of(unit, {"s", "sec", "secs", "seconds", "us", "µs", "μs", "ns", "min"});
  if (quantity == "cost") return has_other_unit ? "cost_ms" : "";
  const bool is_time = is_one_of(quantity, {"time", "runtime", "duration", "elapsed"}) &&
                       (has_other_unit || (!has_time && is_one_of(unit, {"", "ms"})));
  return is_time ? "time_ms" : "";
}

/// Unmarked, a parameter of this name would read back as something else.
bool is_reserved(const std::string& name) {
  return std::ranges::count(fixed_names, loose_name(name)) > 0 || names_row_numbers(name) ||
         !misnamed_column(name, true).empty() || name.find(' ') != std::string::npos;
}

Error too_many_parameters(const CsvTable& table) {
  return table.error("has more parameters than the limit of " + std::to_string(max_parameters));
}

/// From the header alone.
OutcomeColumns outcome_columns(const CsvTable& table, const std::vector<std::string>& metrics) {
  OutcomeColumns outcome{table.find_fixed_column("status"), table.find_fixed_column("time_ms"),
                         table.find_fixed_column("cost_ms")};
  outcome.metrics = named_metrics(table, metrics);
  std::size_t parameters = 0;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& name = table.header()[column];
    if (name.starts_with(objective_prefix)) outcome.objective = column;
    if (outcome.holds(column) || name.empty() || names_notes(name) || names_row_numbers(name))
      continue;
    if (++parameters > max_parameters) throw too_many_parameters(table);
    const std::string_view meant = misnamed_column(name, outcome.time.has_value());
    if (meant.empty() || marked_word(name)) continue;
    throw table.error("the column " + in_quotes(name) + " must hold milliseconds and be named " +
                      in_quotes(meant) + "; convert and rename it, or remove it");
  }
  if (!outcome.time && !outcome.objective && outcome.metrics.empty()) {
    throw table.error("has no column 'time_ms'; add it, or rename the one with the times");
  }
  return outcome;
}

/// A parameter may be named "comments" too. Its column is full of numbers, or else it is full of
/// single words and stands among sorted parameters before the fixed columns, as ocltune writes it.
bool holds_notes(const CsvTable& table, std::size_t column) {
  const std::vector<std::string>& header = table.header();
  const auto fixed = std::ranges::search(header, fixed_names).begin();
  const bool is_as_written = fixed != header.end() &&
                             std::cmp_less(column, fixed - header.begin()) &&
                             std::ranges::is_sorted(header.begin(), fixed, {}, loose_name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, column);
    if (marked_word(cell) || (is_as_written && is_plain_word(cell))) continue;
    if (!written_number(cell, '.') && !written_number(cell, ',')) return true;
  }
  return false;
}

std::vector<std::size_t> parameter_columns(const CsvTable& table, const OutcomeColumns& outcome) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& name = table.header()[column];
    const bool is_ignored =
        !marked_word(name) &&
        (names_row_numbers(name) || (names_notes(name) && holds_notes(table, column)));
    if (is_ignored || outcome.holds(column)) continue;
    if (!name.empty()) {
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
  if (columns.size() > max_parameters) throw too_many_parameters(table);
  std::ranges::sort(columns, comes_first, [&](std::size_t i) {
    return marked_word(table.header()[i]).value_or(table.header()[i]);
  });
  return columns;
}

/// Nothing for a cell that is empty, or says so.
std::optional<double> duration_ms(const CsvTable& table, std::size_t row, std::size_t column) {
  const Value value = table.value(row, column);
  if (value.is_number() && value.number() >= 0) return value.number();
  if (says_nothing(value)) return std::nullopt;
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
  if (columns.ranks_by_metric) {
    const bool has_results = !read_metrics(table, row, columns.metrics).empty();
    if (status.empty() && !has_results) outcome.status = Status::launch_error;
    return outcome;
  }
  const std::optional<double> time_ms = duration_ms(table, row, columns.value());
  outcome.value = time_ms.value_or(0);
  if (status.empty() && !time_ms) outcome.status = Status::launch_error;
  if (outcome.status == Status::ok && outcome.value == 0) {
    throw table.error(row, columns.value(),
                      "needs a time above zero; for a run that failed, leave the time empty and "
                      "give a status such as launch_error");
  }
  return outcome;
}

/// Finds the metrics that need not be named. They take the place of a time that no row has.
void add_written_metrics(const CsvTable& table, OutcomeColumns& outcome) {
  const std::vector<std::string>& header = table.header();
  if (const auto fixed = std::ranges::search(header, fixed_names);
      !fixed.empty() && fixed.begin() != header.begin()) {
    outcome.metrics.merge(
        written_metrics(table, fixed.begin() - header.begin(), fixed.end() - header.begin()));
  }
  outcome.ranks_by_metric = !outcome.metrics.empty() && !outcome.objective;
  for (std::size_t row = 0; outcome.ranks_by_metric && outcome.time && row < table.rows(); ++row) {
    outcome.ranks_by_metric = table.cell(row, *outcome.time).empty();
  }
}

void add_metrics(const CsvTable& table, const OutcomeColumns& outcome, Recording& recording) {
  MetricColumns columns = outcome.metrics;
  if (outcome.time) columns[*outcome.time] = "time_ms";
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const bool is_ok = recording.rows[row].status == Status::ok;
    recording.metrics.push_back(is_ok ? read_metrics(table, row, columns) : Scope());
  }
  if (!outcome.ranks_by_metric) return;
  try {
    rank_by(recording, Expression(outcome.metrics.begin()->second));
  } catch (const Error& error) {
    throw table.error(std::string("has no times, and its first metric ranks no row: ") +
                      error.what());
  }
}

/// The cell of each of the parameter's values.
std::vector<std::string> cells_of(const Parameter& parameter) {
  const bool is_strict =
      names_notes(parameter.name) || std::ranges::any_of(parameter.values, &Value::is_number);
  std::vector<std::string> cells;
  cells.reserve(parameter.values.size());
  for (const Value& value : parameter.values) {
    cells.push_back(csv_value(value, is_strict && !is_plain_word(value.text())));
  }
  return cells;
}

std::string metric_cell(const Recording& recording, std::size_t row, std::string_view name) {
  if (recording.metrics.empty()) return "";
  const auto found = recording.metrics[row].find(name);
  return found == recording.metrics[row].end() ? "" : Value(found->second.number()).text();
}

}  // namespace

Recording read_csv_recording(const std::filesystem::path& file, std::string_view text,
                             const std::vector<std::string>& metrics) {
  OutcomeColumns outcome;
  std::vector<std::string> expected = metrics;
  expected.insert(expected.end(), fixed_names.begin(), fixed_names.end());
  const CsvTable table(file, text, expected,
                       [&](const CsvTable& header) { outcome = outcome_columns(header, metrics); });
  if (table.rows() == 0) {
    throw table.error("has a header but no rows; add one for each measurement");
  }
  add_written_metrics(table, outcome);
  TablePoints gathered = gather_points(table, parameter_columns(table, outcome));
  std::vector<Observation> rows;
  rows.reserve(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    rows.push_back(read_outcome(table, row, outcome));
    rows.back().point = std::move(gathered.points[row]);
  }
  Recording recording = assemble_recording(std::move(gathered.parameters), std::move(rows));
  if (outcome.objective) {
    recording.objective = table.header()[*outcome.objective].substr(objective_prefix.size());
  }
  if (!outcome.metrics.empty()) add_metrics(table, outcome, recording);
  return recording;
}

std::string recording_csv(const Recording& recording) {
  std::string csv;
  std::vector<std::vector<std::string>> cells;
  for (const Parameter& parameter : recording.space.parameters()) {
    csv += csv_value(parameter.name, is_reserved(parameter.name)) + ',';
    cells.push_back(cells_of(parameter));
  }
  csv += "status,time_ms,cost_ms";
  std::vector<std::string> metrics = metric_names(recording);
  std::erase_if(metrics, [](const std::string& name) {
    return std::ranges::count(fixed_names, loose_name(name)) > 0;
  });
  // Without times, the first metric ranks the rows anyway, and it may be zero or less.
  const bool names_objective =
      recording.objective && (metrics.empty() || metrics.front() != *recording.objective ||
                              std::ranges::none_of(recording.metrics, lacks_time));
  if (names_objective) csv += ',' + csv_cell(std::string(objective_prefix) + *recording.objective);
  for (const std::string& name : metrics)
    csv += ',' + csv_value(name, !misnamed_column(name, true).empty());
  csv += recording.outputs_checked ? "\n" : ",remarks\n";
  for (std::size_t index = 0; index < recording.rows.size(); ++index) {
    const Observation& row = recording.rows[index];
    for (std::size_t i = 0; i < cells.size(); ++i) csv += cells[i][row.point[i]] + ',';
    const bool has_value = row.status == Status::ok || (has_bound(row.status) && row.value != 0);
    const std::string value = has_value ? Value(row.value).text() : "";
    csv += status_name(row.status);
    csv += ',' + (recording.objective ? metric_cell(recording, index, "time_ms") : value);
    csv += ',' + Value(row.cost_ms).text();
    if (names_objective) csv += ',' + value;
    for (const std::string& name : metrics) csv += ',' + metric_cell(recording, index, name);
    csv += recording.outputs_checked ? "\n" : ",outputs not checked\n";
  }
  return csv;
}

}  // namespace ocltune
