#include "ocltune/base/text_stream.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <fstream>

#include "ocltune/base/files.hpp"

namespace ocltune {
namespace {

constexpr unsigned piece_bytes = 256 * 1024;
constexpr std::size_t sample_bytes = std::size_t{64} * piece_bytes;
constexpr std::size_t max_line_bytes = 16 * mebibyte;
constexpr std::size_t max_lines = 100'000'000;

/// A gzip file ends with its unpacked size. Any four bytes stand there if the file was cut off, so
/// they are believed only where the part that was read leads to the same conclusion.
bool will_pass_limit(const std::filesystem::path& file, gzFile stream, std::size_t read_bytes,
                     std::size_t limit_bytes) {
  std::error_code unknown_size;
  const auto packed_bytes = static_cast<double>(std::filesystem::file_size(file, unknown_size));
  if (unknown_size || gzdirect(stream) != 0) return false;
  std::uint32_t stated_bytes = 0;
  std::ifstream(file, std::ios::binary)
      .seekg(-4, std::ios::end)
      .read(reinterpret_cast<char*>(&stated_bytes), sizeof stated_bytes);
  const double share_read = static_cast<double>(gzoffset(stream)) / packed_bytes;
  return stated_bytes > limit_bytes &&
         static_cast<double>(read_bytes) > share_read * static_cast<double>(limit_bytes);
}

}  // namespace

TextStream::TextStream(std::filesystem::path file, std::size_t limit_bytes)
    : file_(std::move(file)),
      limit_bytes_(limit_bytes),
      stream_(gzopen(file_.c_str(), "rbe"), gzclose) {
  if (!stream_) throw file_error("read", file_);
  std::error_code unknown_size;
  if (std::filesystem::file_size(file_, unknown_size) > limit_bytes && !unknown_size) {
    throw too_large(file_, limit_bytes);
  }
  piece_.resize(piece_bytes);
}

std::string_view TextStream::next_piece() {
  const int got = gzread(stream_.get(), piece_.data(), piece_bytes);
  int code = Z_OK;
  const char* message = gzerror(stream_.get(), &code);
  if (code != Z_OK) throw Error(fmt::format("cannot read {}", message));
  std::string_view piece(piece_.data(), got);
  if (read_bytes_ == 0 && piece.starts_with("\xEF\xBB\xBF")) piece.remove_prefix(3);
  read_bytes_ += got;
  if (read_bytes_ > limit_bytes_ ||
      (read_bytes_ == sample_bytes &&
       will_pass_limit(file_, stream_.get(), read_bytes_, limit_bytes_))) {
    throw too_large(file_, limit_bytes_);
  }
  return piece;
}

LineReader::LineReader(std::function<std::string_view()> next_piece)
    : next_piece_(std::move(next_piece)),
      rest_(next_piece_()),
      line_end_(rest_.find('\n') == rest_.npos && rest_.find('\r') != rest_.npos ? '\r' : '\n') {}

bool LineReader::advance() {
  if (is_put_back_) {
    is_put_back_ = false;
    return true;
  }
  if (const std::size_t end = rest_.find(line_end_); end != rest_.npos) {
    text_ = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
  } else if (!read_across_pieces()) {
    return false;
  }
  while (text_.ends_with('\r')) text_.remove_suffix(1);
  if (++number_ > max_lines) {
    throw Error(fmt::format("has more lines than the limit of {}", max_lines));
  }
  return true;
}

bool LineReader::read_across_pieces() {
  joined_ = rest_;
  while (!(rest_ = next_piece_()).empty()) {
    const std::size_t end = rest_.find(line_end_);
    joined_ += rest_.substr(0, end);
    if (joined_.size() > max_line_bytes) {
      throw Error(fmt::format("line {} is longer than the limit of 16 MiB", number_ + 1));
    }
    if (end == rest_.npos) continue;
    rest_.remove_prefix(end + 1);
    text_ = joined_;
    return true;
  }
  text_ = joined_;
  return !joined_.empty();
}

Error file_error(std::string_view verb, const std::filesystem::path& file) {
  return Error(fmt::format("cannot {} {}: {}", verb, file.string(), std::strerror(errno)));
}

Error too_large(const std::filesystem::path& file, std::size_t limit_bytes) {
  return Error(fmt::format("{} is larger than the limit of {} MiB for this kind of file",
                           file.string(), limit_bytes / mebibyte));
}

void append_within(std::string& text, std::string_view more, std::size_t limit_bytes) {
  // Pages that are reserved cost nothing until they are written, whereas doubling copies them all.
  const std::size_t needed = text.size() + more.size();
  if (needed > text.capacity() && needed > limit_bytes / 16) text.reserve(limit_bytes);
  text += more;
}

}  // namespace ocltune
