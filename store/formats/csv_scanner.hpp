#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

/// Splits text into rows of cells, after RFC 4180, with any kind of line end.
class CsvScanner {
 public:
  CsvScanner(std::string_view text, char separator) : text_(text), separator_(separator) {}

  /// Moves to the next row that holds anything, and returns false if there is none.
  /// Throws Error for a quote that is never closed, or a row of too many cells.
  bool next_row();

  /// Where the row starts, counted from 1.
  std::size_t line() const { return row_line_; }
  std::size_t cells() const { return ends_.size(); }
  /// Up to the last cell that holds anything.
  std::size_t used_cells() const;
  std::string_view cell(std::size_t index) const {
    const std::size_t start = index == 0 ? 0 : ends_[index - 1];
    return std::string_view(content_).substr(start, ends_[index] - start);
  }

  /// All the row's cells end to end, and where one of them ends in that text.
  std::string_view joined_cells() const { return content_; }
  std::size_t cell_end(std::size_t index) const { return ends_[index]; }

 private:
  void read_cell();
  void read_quoted();
  bool at_cell_end() const;
  bool is_padding(char letter) const {
    return (letter == ' ' || letter == '\t') && letter != separator_;
  }

  std::string_view text_;
  char separator_;
  std::size_t offset_ = 0;
  std::size_t line_ = 1;
  std::size_t row_line_ = 1;
  std::string content_;
  std::vector<std::size_t> ends_;
};

}  // namespace ocltune
