#include "ocltune/base/files.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <memory>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Error file_error(std::string_view verb, const fs::path& file) {
  return Error(fmt::format("cannot {} {}: {}", verb, file.string(), std::strerror(errno)));
}

template <typename Read>
std::string read_all(const fs::path& file, std::size_t limit_bytes, Read read) {
  constexpr unsigned chunk_bytes = 256 * 1024;
  std::error_code unknown_size;
  const std::size_t stored_bytes = fs::file_size(file, unknown_size);
  bool too_large = !unknown_size && stored_bytes > limit_bytes;
  std::string bytes;
  if (!unknown_size && !too_large) bytes.reserve(stored_bytes + chunk_bytes);
  while (!too_large) {
    const std::size_t before = bytes.size();
    bytes.resize(before + chunk_bytes);
    bytes.resize(before + read(bytes.data() + before, chunk_bytes));
    if (bytes.size() == before) return bytes;
    too_large = bytes.size() > limit_bytes;
  }
  throw Error(fmt::format("{} is larger than the limit of {} MiB for this kind of file",
                          file.string(), limit_bytes / mebibyte));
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
  return read_all(file, limit_bytes, [&](char* to, unsigned size) {
    const std::size_t got = std::fread(to, 1, size, stream.get());
    if (std::ferror(stream.get()) != 0) throw file_error("read", file);
    return got;
  });
}

std::string read_text(const fs::path& file, std::size_t limit_bytes) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  if (!stream) throw file_error("read", file);
  std::string text = read_all(file, limit_bytes, [&](char* to, unsigned size) {
    const int got = gzread(stream.get(), to, size);
    int code = Z_OK;
    const char* message = gzerror(stream.get(), &code);
    if (code != Z_OK) throw Error(fmt::format("cannot read {}", message));
    return static_cast<std::size_t>(got);
  });
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  if (text.find('\0') != std::string::npos) {
    throw Error(file.string() + " is binary or UTF-16; save it as UTF-8 text");
  }
  return text;
}

void write_file(const fs::path& file, std::initializer_list<std::string_view> parts) {
  std::error_code ignored;
  // Renaming would replace a pipe or /dev/stdout instead of writing to it.
  const bool direct = fs::is_other(file, ignored);
  const fs::path target =
      fs::is_symlink(file, ignored) ? fs::weakly_canonical(file, ignored) : file;
  const fs::path written =
      direct ? file : fs::path(fmt::format("{}.{}.part", target.string(), getpid()));
  const File stream(std::fopen(written.c_str(), direct ? "wbe" : "wbxe"), std::fclose);
  if (!stream) throw file_error("write", file);
  if ((file.extension() == ".gz" ? write_gzipped : write_parts)(stream.get(), parts) &&
      (direct || std::rename(written.c_str(), target.c_str()) == 0)) {
    return;
  }
  const Error error = file_error("write", file);
  if (!direct) fs::remove(written, ignored);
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
