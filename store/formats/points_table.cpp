#include "ocltune/store/formats/points_table.hpp"

#include "ocltune/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

namespace ocltune {
namespace {

/// Gives each row's cells as levels. `level_of(i, row)` is asked once for each spelling in the
/// i-th of the columns, as a million rows hold only a few.
template <typename LevelOf>
std::vector<Point> read_levels(const CsvTable& table, const std::vector<std::size_t>& columns,
                               LevelOf level_of) {
  std::vector<std::unordered_map<std::string_view, Level>> known(columns.size());
  std::vector<Point> points(table.rows(), Point(columns.size()));
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const std::string_view cell = table.cell(row, columns[i]);
      if (row > 0 && cell == table.cell(row - 1, columns[i])) {
        points[row][i] = points[row - 1][i];
        continue;
      }
      if (cell.empty()) {
        throw table.error(
            row, columns[i],
            "is empty; fill it in or remove the row, or write an apostrophe for the empty word");
      }
      const auto [entry, is_new] = known[i].try_emplace(cell);
      if (is_new) entry->second = level_of(i, row);
      points[row][i] = entry->second;
    }
  }
  return points;
}

/// Among numbers, "auto" is a value, but "NaN" or "#REF!" is an accident.
void refuse_stray_text(const CsvTable& table, std::size_t column, const std::vector<Value>& values,
                       const std::vector<std::size_t>& first_rows) {
  if (std::ranges::none_of(values, &Value::is_number)) return;
  for (std::size_t level = 0; level < values.size(); ++level) {
    const std::string_view cell = table.cell(first_rows[level], column);
    if (values[level].is_number() || is_plain_word(cell) || marked_word(cell)) continue;
    throw table.error(first_rows[level], column,
                      in_quotes(cell) + " is not a number like the others; mend or remove the row");
  }
}

std::string parameter_name(std::string heading) {
  if (std::optional<std::string> word = marked_word(heading)) return std::move(*word);
  std::ranges::replace(heading, ' ', '_');
  return heading;
}

/// Data frames often write 16 as 16.0.
void make_whole_if_all_are(std::vector<Value>& values) {
  const auto is_whole = [](const Value& value) {
    return value.is_number() && std::abs(value.number()) < 0x1p53 &&
           value.number() == std::trunc(value.number());
  };
  if (!std::ranges::all_of(values, is_whole)) return;
  for (Value& value : values) value = value.integer();
}

}  // namespace

std::vector<std::size_t> columns_named(const CsvTable& table,
                                       const std::vector<std::string>& names) {
  std::vector<std::size_t> columns;
  for (const std::string& name : names) {
    const std::optional<std::size_t> column = table.find_column(name);
    // With the parameters N and n, one column cannot stand for both.
    const bool is_taken = column && table.header()[*column] != name &&
                          std::ranges::find(names, table.header()[*column]) != names.end();
    if (!column || is_taken) throw table.error("has no column " + in_quotes(name) + "; add it");
    columns.push_back(*column);
  }
  return columns;
}

std::vector<Point> to_points(const CsvTable& table, const std::vector<Parameter>& parameters) {
  std::vector<std::string> names;
  std::vector<std::map<Value, Level>> levels(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    names.push_back(parameters[i].name);
    for (std::size_t level = 0; level < parameters[i].values.size(); ++level) {
      levels[i].emplace(parameters[i].values[level], level);
    }
  }
  const std::vector<std::size_t> columns = columns_named(table, names);
  return read_levels(table, columns, [&](std::size_t i, std::size_t row) {
    const Value value = table.value(row, columns[i]);
    // A parameter may list the word 1.10, which a user would not mark.
    auto found = levels[i].find(std::string(table.cell(row, columns[i])));
    if (found == levels[i].end() || value.is_word()) found = levels[i].find(value);
    if (found != levels[i].end()) return found->second;
    throw table.error(row, columns[i],
                      fmt::format("unknown value {}; choose from {}", in_quotes(value.text()),
                                  in_quotes(Value(parameters[i].values).text())));
  });
}

TablePoints gather_points(const CsvTable& table, const std::vector<std::size_t>& columns) {
  TablePoints result;
  for (const std::size_t column : columns) {
    result.parameters.push_back({parameter_name(table.header()[column])});
  }
  std::vector<std::vector<std::size_t>> first_rows(columns.size());
  result.points = read_levels(table, columns, [&](std::size_t i, std::size_t row) {
    std::vector<Value>& values = result.parameters[i].values;
    if (values.size() == max_levels) {
      throw table.error(row, columns[i], too_many_values() + "; remove the column");
    }
    values.push_back(table.value(row, columns[i]));
    first_rows[i].push_back(row);
    return static_cast<Level>(values.size() - 1);
  });
  std::vector<std::vector<Level>> sorted_levels;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    Parameter& parameter = result.parameters[i];
    refuse_stray_text(table, columns[i], parameter.values, first_rows[i]);
    sorted_levels.push_back(sort_met_values(parameter));
  }
  for (Point& point : result.points) {
    for (std::size_t i = 0; i < point.size(); ++i) point[i] = sorted_levels[i][point[i]];
  }
  return result;
}

bool comes_first(const std::string& left, const std::string& right) {
  return std::pair(loose_name(left), left) < std::pair(loose_name(right), right);
}

std::string too_many_values() {
  return fmt::format("has more different values than a parameter's limit of {}", max_levels);
}

std::vector<Level> sort_met_values(Parameter& parameter) {
  make_whole_if_all_are(parameter.values);
  const std::vector<Value> as_met = parameter.values;
  sort_values(parameter);
  std::vector<Level> levels;
  levels.reserve(as_met.size());
  for (const Value& value : as_met) levels.push_back(sorted_level(parameter, value));
  return levels;
}

void sort_values(Parameter& parameter) {
  std::vector<Value>& values = parameter.values;
  std::stable_sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() > max_levels) throw Error(parameter.name + " " + too_many_values());
}

Level sorted_level(const Parameter& parameter, const Value& value) {
  const std::vector<Value>& values = parameter.values;
  return static_cast<Level>(std::lower_bound(values.begin(), values.end(), value) - values.begin());
}

}  // namespace ocltune
