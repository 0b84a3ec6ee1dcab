#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace ocltune {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// A file's bytes as they are. Throws Error if it is unreadable or larger than `limit_bytes`.
std::string read_bytes(const std::filesystem::path& file, std::size_t limit_bytes);

/// Sees the text so far, and the piece that has just ended it. It throws Error to stop the reading.
using TextCheck = std::function<void(std::string_view text, std::string_view piece)>;

/// A text file, plain or gzipped, without its byte-order mark.
std::string read_text(const std::filesystem::path& file, std::size_t limit_bytes,
                      const TextCheck& check = {});

/// Writes the parts end to end. An existing file is replaced only by a complete one.
void write_file(const std::filesystem::path& file, std::initializer_list<std::string_view> parts);

/// A new private folder, removed with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();
  const std::filesystem::path& path() const { return path_; }
  std::string path(const std::string& name) const { return path_ / name; }
  /// Makes the folders that `name` needs, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ocltune
