#include "ocltune/store/formats/csv_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/store/formats/csv_layout.hpp"
#include "ocltune/store/formats/csv_scanner.hpp"
#include "ocltune/store/formats/results_json.hpp"
#include "ocltune/store/formats/written_number.hpp"

namespace ocltune {
namespace {

constexpr std::size_t limit_bytes = 1024 * mebibyte;
constexpr std::size_t max_columns = 1000;
/// A short row or value takes many times its text's memory, so the bytes alone are no bound.
constexpr std::size_t max_lines = 10'000'000;
constexpr std::size_t max_json_values = 50'000'000;

/// Where the letter is rare, this is many times as fast as std::count.
std::size_t occurrences(std::string_view text, char letter) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(letter, at)) != text.npos; ++at) ++count;
  return count;
}

/// As where two files were joined.
bool repeats_header(const CsvScanner& row, const std::vector<std::string>& header) {
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (row.cell(i) != header[i]) return false;
  }
  return header.size() > 1;
}

}  // namespace

std::string read_table_text(const std::filesystem::path& file) {
  bool is_json = false;
  std::size_t count = 0;
  return read_text(file, limit_bytes, [&](std::string_view text, std::string_view piece) {
    if (text.size() == piece.size()) is_json = is_json_object(text);
    count += is_json ? occurrences(piece, ',') + occurrences(piece, '[') + occurrences(piece, '{')
                     : std::max(occurrences(piece, '\n'), occurrences(piece, '\r'));
    if (const std::size_t limit = is_json ? max_json_values : max_lines; count > limit) {
      throw Error(fmt::format("has more {} than the limit of {}; split the file",
                              is_json ? "values" : "lines", limit));
    }
  });
}

CsvTable::CsvTable(const std::filesystem::path& file,
                   const std::vector<std::string>& expected_columns)
    : CsvTable(file, read_table_text(file), expected_columns) {}

CsvTable::CsvTable(const std::filesystem::path& file, std::string_view text,
                   const std::vector<std::string>& expected_columns,
                   const std::function<void(const CsvTable&)>& check)
    : file_(file.string()) {
  const CsvLayout layout = find_layout(text, expected_columns);
  if (layout.columns == 0) throw error("has no header; add a first row that names every column");
  if (layout.columns > max_columns) {
    throw error(fmt::format("has more columns than the limit of {}", max_columns));
  }
  separator_ = layout.separator;
  CsvScanner row(text, separator_);
  while (row.next_row() && row.line() < layout.header_line) continue;
  for (std::size_t i = 0; i < layout.columns; ++i) header_.emplace_back(row.cell(i));
  check_header();
  if (check) check(*this);
  text_.reserve(text.size());
  read_rows(row, layout);
  find_decimal_marks();
}

void CsvTable::read_rows(CsvScanner& row, const CsvLayout& layout) {
  bounds_.push_back(0);
  try {
    while (row.next_row()) {
      if (row.used_cells() == 1 && row.cell(0).starts_with('#') && layout.columns > 1) continue;
      if (row.cells() < layout.columns || row.used_cells() > layout.columns) {
        throw Error(
            fmt::format("this row has {} cells, but the header on line {} has {}; {}", row.cells(),
                        layout.header_line, layout.columns,
                        row.cells() < layout.columns
                            ? "complete the row or remove it"
                            : fmt::format("put quotes around a cell that holds '{}'", separator_)));
      }
      if (repeats_header(row, header_)) continue;
      const std::size_t start = text_.size();
      text_ += row.joined_cells();
      for (std::size_t i = 0; i < layout.columns; ++i) {
        bounds_.push_back(static_cast<std::uint32_t>(start + row.cell_end(i)));
      }
      lines_.push_back(static_cast<std::uint32_t>(row.line()));
    }
  } catch (const Error& cause) {
    throw Error(fmt::format("{}:{}: {}", file_, row.line(), cause.what()));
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

void CsvTable::find_decimal_marks() {
  marks_are_in_doubt_ = separator_ == ';' || text_.find(',') != std::string::npos;
  if (!marks_are_in_doubt_) return;
  for (std::size_t i = 0; i + 1 < bounds_.size(); ++i) {
    const std::string_view text(text_.data() + bounds_[i], bounds_[i + 1] - bounds_[i]);
    const auto may_be_news = [&](char letter) {
      return (letter == '.' && !has_decimal_point_) || (letter == ',' && !has_decimal_comma_);
    };
    if (std::ranges::none_of(text, may_be_news)) continue;
    const bool reads_with_point = written_number(text, '.').has_value();
    if (reads_with_point == written_number(text, ',').has_value()) continue;
    (reads_with_point ? has_decimal_point_ : has_decimal_comma_) = true;
  }
}

std::optional<std::size_t> CsvTable::find_column(std::string_view name) const {
  const auto found = std::ranges::find_if(
      header_, [&](const std::string& heading) { return marked_word(heading) == name; });
  if (found != header_.end()) return found - header_.begin();
  return find_fixed_column(name);
}

std::optional<std::size_t> CsvTable::find_fixed_column(std::string_view name) const {
  auto found = std::ranges::find(header_, name);
  if (found != header_.end()) return found - header_.begin();
  const auto is_alike = [wanted = loose_name(name)](const std::string& heading) {
    return loose_name(heading) == wanted && !marked_word(heading);
  };
  found = std::ranges::find_if(header_, is_alike);
  if (found == header_.end()) return std::nullopt;
  const auto rival = std::find_if(found + 1, header_.end(), is_alike);
  if (rival != header_.end()) {
    throw error(fmt::format("the columns {} and {} could both be {}; rename or remove one",
                            in_quotes(*found), in_quotes(*rival), in_quotes(name)));
  }
  return found - header_.begin();
}

Value CsvTable::value(std::size_t row, std::size_t column) const {
  const std::string_view text = cell(row, column);
  if (std::optional<std::string> word = marked_word(text)) return std::move(*word);
  Value plain = Value::from_text(text);
  if (plain.is_integer() || (plain.is_number() && !marks_are_in_doubt_)) return plain;
  const std::optional<Value> with_point = written_number(text, '.');
  // Beside decimal points, a quoted "4,4" is a word.
  if (separator_ == ',' && has_decimal_point_) return with_point.value_or(plain);
  const std::optional<Value> with_comma = written_number(text, ',');
  if (!with_point || !with_comma || with_point == with_comma) {
    return with_point.value_or(with_comma.value_or(plain));
  }
  if (has_decimal_point_ != has_decimal_comma_) {
    return has_decimal_point_ ? *with_point : *with_comma;
  }
  // Where no other cell tells, semicolons go with decimal commas, and the rest with points.
  const bool has_comma = text.find(',') != text.npos;
  if (!has_decimal_point_ && has_comma == (separator_ == ';')) {
    return has_comma ? *with_comma : *with_point;
  }
  throw error(row, column,
              fmt::format("{} could be {} or {}; save the file with commas between the cells, "
                          "decimal points, and no thousands marks",
                          in_quotes(text), with_point->text(), with_comma->text()));
}

Error CsvTable::error(const std::string& cause) const { return Error(file_ + ": " + cause); }

Error CsvTable::error(std::size_t row, std::size_t column, const std::string& cause) const {
  return Error(
      fmt::format("{}:{}: column {}: {}", file_, line(row), in_quotes(header_[column]), cause));
}

}  // namespace ocltune
