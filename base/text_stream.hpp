#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "ocltune/space/error.hpp"

struct gzFile_s;

namespace ocltune {

/// A text file, plain or gzipped, in pieces, so that a reader can refuse it before it is all read.
class TextStream {
 public:
  /// Throws Error if the file is unreadable or larger than `limit_bytes`.
  TextStream(std::filesystem::path file, std::size_t limit_bytes);

  /// Valid until the next call, and empty at the end. The first piece has no byte-order mark.
  /// Throws Error for a damaged file, and as soon as the limit is passed.
  std::string_view next_piece();

 private:
  std::filesystem::path file_;
  std::size_t limit_bytes_;
  std::size_t read_bytes_ = 0;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> stream_;
  std::string piece_;
};

/// Splits pieces of text into lines, which end in LF or CRLF, or in CR if the first piece has only
/// that.
class LineReader {
 public:
  explicit LineReader(std::function<std::string_view()> next_piece);

  /// Returns false at the end. Throws Error for a line of over 16 MiB, or 100 million lines.
  bool advance();
  /// Makes the next advance() stay on this line.
  void put_back() { is_put_back_ = true; }

  /// Without its line end. Valid until the next line is read.
  std::string_view text() const { return text_; }
  /// Counted from 1.
  std::size_t number() const { return number_; }

 private:
  bool read_across_pieces();

  std::function<std::string_view()> next_piece_;
  std::string_view rest_;
  std::string joined_;
  std::string_view text_;
  std::size_t number_ = 0;
  char line_end_;
  bool is_put_back_ = false;
};

/// "cannot VERB FILE: " and what errno says.
Error file_error(std::string_view verb, const std::filesystem::path& file);
Error too_large(const std::filesystem::path& file, std::size_t limit_bytes);

/// Appends to text that may grow up to `limit_bytes`, and never holds much of it twice.
void append_within(std::string& text, std::string_view more, std::size_t limit_bytes);

}  // namespace ocltune
