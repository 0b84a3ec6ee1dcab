#include "ocltune/store/formats/csv_scanner.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Above the empty cells with which a spreadsheet may pad a row.
constexpr std::size_t max_cells = 100'000;

}  // namespace

bool CsvScanner::next_row() {
  content_.clear();
  while (content_.empty() && offset_ < text_.size()) {
    ends_.clear();
    row_line_ = line_;
    do {
      read_cell();
      if (ends_.size() == max_cells)
        throw Error("this row has more cells than the limit of 100000");
      ends_.push_back(content_.size());
    } while (offset_ < text_.size() && text_[offset_++] == separator_);
    if (text_.substr(offset_ - 1, 2) == "\r\n") ++offset_;
    ++line_;
  }
  return !content_.empty();
}

std::size_t CsvScanner::used_cells() const {
  std::size_t used = cells();
  while (used > 0 && cell(used - 1).empty()) --used;
  return used;
}

bool CsvScanner::at_cell_end() const {
  if (offset_ == text_.size()) return true;
  const char letter = text_[offset_];
  return letter == separator_ || letter == '\n' || letter == '\r';
}

void CsvScanner::read_cell() {
  while (offset_ < text_.size() && is_padding(text_[offset_])) ++offset_;
  if (offset_ < text_.size() && text_[offset_] == '"') read_quoted();
  const std::size_t kept = content_.size();
  const std::size_t start = offset_;
  while (!at_cell_end()) ++offset_;
  content_ += text_.substr(start, offset_ - start);
  while (content_.size() > kept && is_padding(content_.back())) content_.pop_back();
}

void CsvScanner::read_quoted() {
  for (++offset_; offset_ < text_.size(); ++offset_) {
    const char letter = text_[offset_];
    if (letter == '"' && text_.substr(++offset_, 1) != "\"") return;
    if (letter == '\n') ++line_;
    content_ += letter;
  }
  throw Error("a quote is never closed");
}

}  // namespace ocltune
