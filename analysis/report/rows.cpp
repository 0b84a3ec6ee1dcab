#include "ocltune/analysis/report/rows.hpp"

#include <algorithm>

#include "ocltune/base/number_text.hpp"

namespace ocltune::report {

void sort_levels(Dataset& data) {
  for (std::size_t index = 0; index < data.variables.size(); ++index) {
    std::vector<Value>& values = data.variables[index].values;
    if (std::ranges::is_sorted(values, std::less())) continue;
    const std::vector<Value> before = values;
    std::ranges::sort(values, std::less());
    for (Dataset::Row& row : data.rows) {
      const auto found =
          std::ranges::lower_bound(values, before[level_of(row, index)], std::less());
      row.point[index] = static_cast<double>(found - values.begin());
    }
  }
}

std::size_t level_of(const Dataset::Row& row, std::size_t variable) {
  return static_cast<std::size_t>(row.point[variable]);
}

Config config_of(const Dataset& data, const Dataset::Row& row) {
  Config config;
  for (std::size_t index = 0; index < data.variables.size(); ++index) {
    config[data.variables[index].name] = value_of(data.variables[index], row.point[index]);
  }
  return config;
}

bool is_measured(const Dataset::Row& row) { return row.status == Status::ok && row.has_cost(); }

bool is_cut_short(const Dataset::Row& row) {
  return row.status == Status::too_slow && row.has_cost();
}

std::vector<double> measured_values(const Report& report) {
  std::vector<double> values;
  for (const Dataset::Row& row : report.data.rows) {
    if (is_measured(row)) values.push_back(row.value);
  }
  return values;
}

std::string value_text(const Report& report, double value) {
  return report.objective ? rounded_text(value) : time_text(value);
}

std::string value_name(const Report& report) { return report.objective ? "objective" : "time"; }

std::string value_title(const Report& report) {
  return report.objective ? "objective" : "time (ms)";
}

}  // namespace ocltune::report
