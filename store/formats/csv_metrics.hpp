#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/store/formats/csv_table.hpp"

namespace ocltune {

/// The name of each metric, by its column.
using MetricColumns = std::map<std::size_t, std::string>;

/// From the header alone. Throws Error for a name that no column has.
MetricColumns named_metrics(const CsvTable& table, const std::vector<std::string>& names);

/// Those that need not be named, because they stand as ocltune writes them: after the fixed
/// columns, which lie from `first_fixed` up to `end_fixed`.
MetricColumns written_metrics(const CsvTable& table, std::size_t first_fixed,
                              std::size_t end_fixed);

/// Whether a cell that holds no number says that there is none.
bool says_nothing(const Value& cell);

/// Leaves out those that the row lacks. Throws Error for a cell that is no number.
Scope read_metrics(const CsvTable& table, std::size_t row, const MetricColumns& columns);

/// Itself where an expression can use it; else, "gflop_s" for "GFLOP/s".
std::string metric_name(std::string_view written);

}  // namespace ocltune
