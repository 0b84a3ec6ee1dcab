#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/space/error.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {

struct CsvLayout;
class CsvScanner;

/// A CSV file as people save it; docs/recordings.md lists the forms that are understood.
class CsvTable {
 public:
  /// Plain or gzipped. Throws Error, naming the file and the line.
  /// The expected columns only help to tell the header from a title above it.
  explicit CsvTable(const std::filesystem::path& file,
                    const std::vector<std::string>& expected_columns = {});
  /// From the file's text, as read_table_text gives it. `check` sees the header before any row is
  /// read, and may throw.
  CsvTable(const std::filesystem::path& file, std::string_view text,
           const std::vector<std::string>& expected_columns,
           const std::function<void(const CsvTable&)>& check = {});

  const std::vector<std::string>& header() const { return header_; }
  /// The column of exactly this name, else the one that differs only in case or punctuation.
  /// A name that is marked as a word comes first.
  std::optional<std::size_t> find_column(std::string_view name) const;
  /// The same, for a column with a meaning of its own, which a marked name never has.
  std::optional<std::size_t> find_fixed_column(std::string_view name) const;

  std::size_t rows() const { return lines_.size(); }
  /// Where the row starts in the file, counted from 1.
  std::size_t line(std::size_t row) const { return lines_[row]; }
  /// Without its quotes and the spaces around it.
  std::string_view cell(std::size_t row, std::size_t column) const {
    const std::size_t index = row * header_.size() + column;
    return {text_.data() + bounds_[index], bounds_[index + 1] - bounds_[index]};
  }
  /// A number, with the file's decimal mark, or else a word. Throws Error where it is ambiguous.
  Value value(std::size_t row, std::size_t column) const;

  /// "FILE: CAUSE"
  Error error(const std::string& cause) const;
  /// "FILE:LINE: column 'NAME': CAUSE"
  Error error(std::size_t row, std::size_t column, const std::string& cause) const;

 private:
  void read_rows(CsvScanner& row, const CsvLayout& layout);
  void check_header() const;
  void find_decimal_marks();

  std::string file_;
  /// The cells end to end.
  std::string text_;
  std::vector<std::uint32_t> bounds_;
  std::vector<std::uint32_t> lines_;
  std::vector<std::string> header_;
  char separator_ = ',';
  /// False where a point can only be a decimal mark.
  bool marks_are_in_doubt_ = false;
  /// Some number can be read only with a decimal point, or only with a decimal comma.
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

/// As read_text, with the limits for a table or a recording.
std::string read_table_text(const std::filesystem::path& file);

/// The word in a cell that an apostrophe marks as one: "'=A1" holds "=A1", and "'" the empty word.
std::optional<std::string> marked_word(std::string_view cell);
/// Whether an unmarked word is surely meant as a value, and is neither a remark nor an accident.
bool is_plain_word(std::string_view cell);

/// A cell of another table: in quotes where a reader needs them, and marked where a spreadsheet
/// would take it for a formula.
std::string csv_cell(std::string_view cell);
/// A cell that reads back as this value. A word is marked where that needs it, or with `is_marked`.
std::string csv_value(const Value& value, bool is_marked = false);

}  // namespace ocltune
