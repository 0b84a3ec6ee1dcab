#include "ocltune/store/formats/csv_metrics.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_set>

#include "ocltune/base/text.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/store/formats/written_number.hpp"

namespace ocltune {
namespace {

/// ocltune writes each metric with a decimal point or an exponent.
bool holds_reals(const CsvTable& table, std::size_t column) {
  bool has_any = false;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::string_view cell = table.cell(row, column);
    if (cell.empty()) continue;
    if (Value::from_text(cell).is_integer()) return false;
    if (!written_number(cell, '.') && !written_number(cell, ',')) return false;
    has_any = true;
  }
  return has_any;
}

bool tell_rows_apart(const CsvTable& table, std::size_t columns) {
  std::unordered_set<std::string> seen;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    std::string cells;
    for (std::size_t column = 0; column < columns; ++column) {
      cells.append(table.cell(row, column)).push_back('\0');
    }
    if (!seen.insert(std::move(cells)).second) return false;
  }
  return true;
}

}  // namespace

MetricColumns named_metrics(const CsvTable& table, const std::vector<std::string>& names) {
  MetricColumns columns;
  for (const std::string& name : names) {
    if (loose_name(name) == "time_ms") continue;
    const std::optional<std::size_t> column = table.find_column(name);
    if (!column) {
      throw table.error(std::string("--metrics: ") +
                        unknown_name("column", name, table.header()).what());
    }
    columns[*column] = metric_name(name);
  }
  return columns;
}

MetricColumns written_metrics(const CsvTable& table, std::size_t first_fixed,
                              std::size_t end_fixed) {
  MetricColumns columns;
  for (std::size_t column = end_fixed; column < table.header().size(); ++column) {
    const std::string name = marked_word(table.header()[column]).value_or(table.header()[column]);
    if (name != metric_name(name) || !holds_reals(table, column)) continue;
    if (is_kernel_metric(name) || tell_rows_apart(table, first_fixed)) columns[column] = name;
  }
  return columns;
}

bool says_nothing(const Value& cell) {
  constexpr std::array<std::string_view, 7> words = {"", "na", "n_a", "nan", "null", "none", "inf"};
  return std::ranges::count(words, loose_name(cell.text())) > 0;
}

Scope read_metrics(const CsvTable& table, std::size_t row, const MetricColumns& columns) {
  Scope metrics;
  for (const auto& [column, name] : columns) {
    const Value value = table.value(row, column);
    if (value.is_number()) {
      metrics[name] = value;
    } else if (!says_nothing(value)) {
      throw table.error(row, column,
                        in_quotes(table.cell(row, column)) +
                            " is not a number; write a metric without its unit, or nothing");
    }
  }
  return metrics;
}

std::string metric_name(std::string_view written) {
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  std::string name =
      std::ranges::all_of(written, is_letter) ? std::string(written) : loose_name(written);
  const bool starts_well = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  return starts_well ? name : "_" + name;
}

}  // namespace ocltune
