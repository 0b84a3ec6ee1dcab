#pragma once

#include <string>
#include <vector>

#include "ocltune/analysis/report/report.hpp"

namespace ocltune::report {

/// Sorts each variable's values, and renumbers the rows to match.
void sort_levels(Dataset& data);

std::size_t level_of(const Dataset::Row& row, std::size_t variable);
Config config_of(const Dataset& data, const Dataset::Row& row);

/// It was right, and measured in full.
bool is_measured(const Dataset::Row& row);
/// It was right, and its value is a lower bound.
bool is_cut_short(const Dataset::Row& row);
/// Those of the measured rows.
std::vector<double> measured_values(const Report& report);

/// "1.23 ms", or the bare number for an objective.
std::string value_text(const Report& report, double value);
/// "time" or "objective"
std::string value_name(const Report& report);
/// For an axis: "time (ms)" or "objective".
std::string value_title(const Report& report);

}  // namespace ocltune::report
