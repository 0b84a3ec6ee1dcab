#pragma once

#include <string>
#include <vector>

#include "ocltune/space/space.hpp"
#include "ocltune/store/formats/csv_table.hpp"

namespace ocltune {

/// The column of each name, whatever its case. Throws Error if one is missing.
std::vector<std::size_t> columns_named(const CsvTable& table,
                                       const std::vector<std::string>& names);

/// A point for each row; other columns are ignored.
/// Throws Error for a missing column, or a value that its parameter does not have.
std::vector<Point> to_points(const CsvTable& table, const std::vector<Parameter>& parameters);

struct TablePoints {
  /// Each has its column's values, sorted.
  std::vector<Parameter> parameters;
  std::vector<Point> points;
};

/// Takes each of these columns as a parameter. Throws Error for an empty cell.
TablePoints gather_points(const CsvTable& table, const std::vector<std::size_t>& columns);

/// So that neither the order of a file's columns nor their letter case changes a result.
bool comes_first(const std::string& left, const std::string& right);
/// The end of a message.
std::string too_many_values();

/// Sorts values that are in the order that a file gave them. Returns the new level of each.
std::vector<Level> sort_met_values(Parameter& parameter);
/// Drops repeats and sorts. Throws Error for more values than a parameter may have.
void sort_values(Parameter& parameter);
/// The values must be sorted, and hold `value`.
Level sorted_level(const Parameter& parameter, const Value& value);

}  // namespace ocltune
