#include <algorithm>
#include <map>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/analysis/report/rows.hpp"

namespace ocltune::report {
namespace {

/// A configuration with several rows counts with their median, and not at all if one failed.
std::optional<Landmark> fastest(const Dataset& data) {
  struct Repeats {
    std::size_t first_row = 0;
    std::vector<double> times_ms;
    bool has_failed = false;
  };
  std::map<std::reference_wrapper<const Input>, Repeats, std::less<Input>> by_input;
  for (std::size_t index = 0; index < data.rows.size(); ++index) {
    const Dataset::Row& row = data.rows[index];
    Repeats& repeats = by_input[row.point];
    repeats.has_failed |= row.has_failed();
    if (!is_measured(row)) continue;
    if (repeats.times_ms.empty()) repeats.first_row = index;
    repeats.times_ms.push_back(row.value);
  }
  std::optional<std::pair<double, std::size_t>> best;
  for (const auto& [input, repeats] : by_input) {
    if (repeats.has_failed || repeats.times_ms.empty()) continue;
    const std::pair own(quantile(repeats.times_ms, 0.5), repeats.first_row);
    best = std::min(best.value_or(own), own);
  }
  if (!best) return std::nullopt;
  const auto [time_ms, row] = *best;
  return Landmark{config_of(data, data.rows[row]), time_ms, time_ms, row};
}

}  // namespace

Report report_of(const std::string& name, Dataset recorded) {
  Report report{.name = name, .data = std::move(recorded)};
  sort_levels(report.data);
  report.winner = fastest(report.data);
  if (report.winner && !report.winner->config.empty()) {
    std::vector<std::string> options;
    for (const auto& [parameter, value] : report.winner->config) {
      options.push_back("-D" + parameter + "=" + value.text());
    }
    report.paste_lines.push_back({"Build with", shell_line(options)});
  }
  return report;
}

}  // namespace ocltune::report
