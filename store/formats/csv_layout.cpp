#include "ocltune/store/formats/csv_layout.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <tuple>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/csv_scanner.hpp"
#include "ocltune/store/formats/written_number.hpp"

namespace ocltune {
namespace {

struct RowShape {
  std::size_t line;
  std::size_t cells;
  std::size_t used_cells;
  std::size_t expected_names = 0;
  bool has_number = false;
};

std::vector<RowShape> first_rows(std::string_view text, char separator,
                                 const std::set<std::string>& expected) {
  constexpr std::size_t rows_examined = 100;
  constexpr std::size_t bytes_examined = 1 << 20;
  std::vector<RowShape> rows;
  CsvScanner scanner(text.substr(0, bytes_examined), separator);
  try {
    while (rows.size() < rows_examined && scanner.next_row()) {
      RowShape row{scanner.line(), scanner.cells(), scanner.used_cells()};
      for (std::size_t i = 0; i < row.used_cells; ++i) {
        const std::string_view cell = scanner.cell(i);
        row.expected_names += expected.count(loose_name(cell));
        row.has_number = row.has_number || written_number(cell, '.') || written_number(cell, ',');
      }
      rows.push_back(row);
    }
  } catch (const Error&) {
    // If this is the right separator, reading the rows reports it with its line.
  }
  return rows;
}

/// Of the rows' widths, the commonest; the greatest of those that tie.
std::size_t usual_width(const std::vector<RowShape>& rows) {
  std::map<std::size_t, std::size_t> counts;
  std::pair<std::size_t, std::size_t> best;
  for (const RowShape& row : rows) {
    if (row.has_number) best = std::max(best, {++counts[row.used_cells], row.used_cells});
  }
  return best.second;
}

}  // namespace

CsvLayout find_layout(std::string_view text, const std::vector<std::string>& expected_columns) {
  std::set<std::string> expected;
  for (const std::string& name : expected_columns) expected.insert(loose_name(name));
  CsvLayout best;
  std::tuple<std::size_t, bool, std::size_t, std::size_t> best_merit;
  for (const char separator : {',', ';', '\t', '|'}) {
    const std::vector<RowShape> rows = first_rows(text, separator, expected);
    const std::size_t width = usual_width(rows);
    for (auto header = rows.begin(); header != rows.end(); ++header) {
      if (header->has_number && header->expected_names == 0) continue;
      if (header->used_cells < width && header->expected_names == 0) continue;
      const auto fits = [&](const RowShape& row) {
        return row.cells >= header->used_cells && row.used_cells <= header->used_cells;
      };
      const std::tuple merit(header->expected_names, header->used_cells > 1,
                             static_cast<std::size_t>(std::count_if(header, rows.end(), fits)),
                             header->used_cells);
      if (merit <= best_merit) continue;
      best_merit = merit;
      best = {separator, header->line, header->used_cells};
    }
  }
  return best;
}

}  // namespace ocltune
