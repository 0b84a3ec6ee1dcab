#include "ocltune/tuner/formats/csv_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "ocltune/tuner/files/files.hpp"
#include "ocltune/tuner/formats/csv_scanner.hpp"

namespace ocltune {
namespace {

constexpr std::size_t limit_bytes = 1024 * mebibyte;
constexpr std::size_t max_columns = 1000;

struct Layout {
  char separator = ',';
  std::size_t header_line = 0;
  /// How many of the first rows have the header's shape.
  std::size_t fitting_rows = 0;
  std::size_t columns = 0;
};

/// The number that a cell holds if its comma is a decimal mark.
Value with_decimal_comma(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ',', '.');
  return Value::from_text(text);
}

/// The header is the first row that names every column in use, and has no number in it.
Layout layout_with(std::string_view text, char separator) {
  constexpr std::size_t rows_examined = 100;
  struct Row {
    std::size_t line;
    std::size_t cells;
    std::size_t used_cells;
    bool has_number;
  };
  std::vector<Row> rows;
  std::map<std::size_t, std::size_t> rows_of_width;
  CsvScanner scanner(text, separator);
  try {
    while (rows.size() < rows_examined && scanner.next_row()) {
      Row row{scanner.line(), scanner.cells(), scanner.used_cells(), false};
      for (std::size_t i = 0; i < row.used_cells && !row.has_number; ++i) {
        row.has_number = with_decimal_comma(scanner.cell(i)).is_number();
      }
      if (scanner.cell(0).starts_with('#') && !row.has_number && row.used_cells == 1) continue;
      rows.push_back(row);
      ++rows_of_width[row.used_cells];
    }
  } catch (const Error&) {
    // Reported with its line when the rows are read, if this is the right separator.
  }
  if (rows.empty()) return {};
  auto usual = rows_of_width.begin();
  for (auto width = usual; width != rows_of_width.end(); ++width) {
    if (width->second >= usual->second) usual = width;
  }
  const auto header = std::ranges::find_if(
      rows, [&](const Row& row) { return !row.has_number && row.used_cells >= usual->first; });
  if (header == rows.end()) return {};
  const auto fits = [&](const Row& row) {
    return row.cells >= header->used_cells && row.used_cells <= header->used_cells;
  };
  return {separator, header->line,
          static_cast<std::size_t>(std::count_if(header, rows.end(), fits)), header->used_cells};
}

Layout find_layout(std::string_view text) {
  Layout best;
  const auto merit = [](const Layout& layout) {
    return std::tuple(layout.columns > 1, layout.fitting_rows, layout.columns);
  };
  for (const char separator : {',', ';', '\t', '|'}) {
    const Layout layout = layout_with(text, separator);
    if (merit(layout) > merit(best)) best = layout;
  }
  return best;
}

}  // namespace

CsvTable::CsvTable(const std::filesystem::path& file) : file_(file.string()) {
  read_rows(read_text(file, limit_bytes));
  check_header();
  find_decimal_mark();
}

void CsvTable::read_rows(std::string_view text) {
  const Layout layout = find_layout(text);
  if (layout.columns == 0) throw error("has no header; the first row must name every column");
  if (layout.columns > max_columns)
    throw error(fmt::format("has more than {} columns", max_columns));
  separator_ = layout.separator;
  text_.reserve(text.size());
  bounds_.push_back(0);
  CsvScanner scanner(text, separator_);
  try {
    while (scanner.next_row()) {
      if (scanner.line() < layout.header_line) continue;
      if (scanner.line() == layout.header_line) {
        for (std::size_t i = 0; i < layout.columns; ++i) header_.emplace_back(scanner.cell(i));
        continue;
      }
      if (scanner.cells() < layout.columns || scanner.used_cells() > layout.columns) {
        throw Error(fmt::format("this row has {} cells, but the header on line {} has {}",
                                scanner.cells(), layout.header_line, layout.columns));
      }
      for (std::size_t i = 0; i < layout.columns; ++i) {
        text_ += scanner.cell(i);
        bounds_.push_back(static_cast<std::uint32_t>(text_.size()));
      }
      lines_.push_back(static_cast<std::uint32_t>(scanner.line()));
    }
  } catch (const Error& cause) {
    throw Error(fmt::format("{}:{}: {}", file_, scanner.line(), cause.what()));
  }
}

void CsvTable::check_header() const {
  std::set<std::string_view> names;
  for (const std::string& name : header_) {
    if (!name.empty() && !names.insert(name).second) {
      throw error("two columns are named " + in_quotes(name) + "; rename or remove one");
    }
  }
}

void CsvTable::find_decimal_mark() {
  if (separator_ == ',' || text_.find(',') == std::string::npos) return;
  has_decimal_commas_ = true;
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  auto found = std::ranges::find(header_, name);
  if (found == header_.end()) found = std::ranges::find(header_, lower_case(name), lower_case);
  if (found == header_.end()) return std::nullopt;
  return found - header_.begin();
}

Value CsvTable::value(std::size_t row, std::size_t column) const {
  const std::string_view text = cell(row, column);
  if (has_decimal_commas_) {
    if (Value number = with_decimal_comma(text); number.is_number()) return number;
  }
  return Value::from_text(text);
}

Error CsvTable::error(const std::string& cause) const { return Error(file_ + ": " + cause); }

Error CsvTable::error(std::size_t row, std::size_t column, const std::string& cause) const {
  return Error(
      fmt::format("{}:{}: column {}: {}", file_, line(row), in_quotes(header_[column]), cause));
}

std::string csv_cell(std::string_view text) {
  if (text.find_first_of(",;|\"# \t\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

}  // namespace ocltune
