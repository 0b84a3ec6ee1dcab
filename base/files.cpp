#include "ocltune/base/files.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <memory>

#include "ocltune/base/held_signals.hpp"
#include "ocltune/base/text_stream.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

/// Zero where the size is not known, as for a pipe.
std::size_t stored_bytes(const fs::path& file) {
  std::error_code unknown;
  const std::size_t size = fs::file_size(file, unknown);
  return unknown ? 0 : size;
}

bool write_gzipped(std::FILE* stream, std::initializer_list<std::string_view> parts) {
  gzFile zipped = gzdopen(dup(fileno(stream)), "wb");
  const bool written = std::ranges::all_of(parts, [&](std::string_view part) {
    return gzfwrite(part.data(), 1, part.size(), zipped) == part.size();
  });
  return gzclose(zipped) == Z_OK && written;
}

bool write_parts(std::FILE* stream, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts) {
    if (std::fwrite(part.data(), 1, part.size(), stream) != part.size()) return false;
  }
  return std::fflush(stream) == 0;
}

}  // namespace

std::string read_bytes(const fs::path& file, std::size_t limit_bytes) {
  const File stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!stream) throw file_error("read", file);
  if (stored_bytes(file) > limit_bytes) throw too_large(file, limit_bytes);
  std::string bytes;
  bytes.reserve(stored_bytes(file));
  std::string piece(std::size_t{64} * 1024, '\0');
  while (const std::size_t got = std::fread(piece.data(), 1, piece.size(), stream.get())) {
    if (bytes.size() + got > limit_bytes) throw too_large(file, limit_bytes);
    append_within(bytes, {piece.data(), got}, limit_bytes);
  }
  if (std::ferror(stream.get()) != 0) throw file_error("read", file);
  return bytes;
}

std::string read_text(const fs::path& file, std::size_t limit_bytes, const TextCheck& check) {
  TextStream stream(file, limit_bytes);
  std::string text;
  text.reserve(stored_bytes(file));
  for (std::string_view piece; !(piece = stream.next_piece()).empty();) {
    if (piece.find('\0') != piece.npos) {
      throw Error(file.string() + " is binary or UTF-16; save it as UTF-8 text");
    }
    append_within(text, piece, limit_bytes);
    if (check) at_place(file.string(), [&] { check(text, piece); });
  }
  return text;
}

void write_file(const fs::path& file, std::initializer_list<std::string_view> parts) {
  const auto write_to = [&](const fs::path& path, const char* mode) {
    File stream(std::fopen(path.c_str(), mode), std::fclose);
    return stream &&
           (file.extension() == ".gz" ? write_gzipped : write_parts)(stream.get(), parts) &&
           std::fclose(stream.release()) == 0;
  };
  std::error_code ignored;
  // Renaming would replace a pipe or /dev/stdout instead of writing to it.
  if (fs::is_other(file, ignored)) {
    if (!write_to(file, "wbe")) throw file_error("write", file);
    return;
  }
  const fs::path target =
      fs::is_symlink(file, ignored) ? fs::weakly_canonical(file, ignored) : file;
  const fs::path partial = fmt::format("{}.{}.part", target.string(), getpid());
  // A signal that ended the process now would leave the partial file behind.
  const HeldSignals held({SIGXFSZ, SIGINT, SIGTERM, SIGHUP});
  if (write_to(partial, "wbxe") && std::rename(partial.c_str(), target.c_str()) == 0) return;
  const Error error = file_error("write", file);
  fs::remove(partial, ignored);
  held.discard(SIGXFSZ);
  throw Error(error);
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = fs::temp_directory_path() / "ocltune-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw file_error("create", pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  if (!(std::ofstream(path_ / name, std::ios::binary) << content << std::flush)) {
    throw Error("cannot write " + path(name));
  }
  return path(name);
}

}  // namespace ocltune
