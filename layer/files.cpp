#include "ocltune/layer/files.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <system_error>

namespace ocltune::layer {
namespace {

namespace fs = std::filesystem;

/// A failure shows when the file is made.
void make_private_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) == 0 || errno != ENOENT || folder.empty()) return;
  make_private_folder(folder.parent_path());
  mkdir(folder.c_str(), S_IRWXU);
}

}  // namespace

std::optional<std::string> read_file(const fs::path& file) {
  std::error_code error;
  const std::size_t size = fs::file_size(file, error);
  if (error) return std::nullopt;
  std::string content(size, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream.read(content.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return content;
}

void write_private_file(const fs::path& file, std::string_view content) {
  // Writing past the limit would end the program with a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && content.size() > limit.rlim_cur) {
    throw std::system_error(EFBIG, std::generic_category());
  }
  make_private_folder(file.parent_path());
  std::string partial = file.parent_path() / ".partial-XXXXXX";
  const int descriptor = mkostemp(partial.data(), O_CLOEXEC);
  int error = descriptor < 0 ? errno : 0;
  while (error == 0 && !content.empty()) {
    const ssize_t written = write(descriptor, content.data(), content.size());
    if (written >= 0) content.remove_prefix(static_cast<std::size_t>(written));
    if (written < 0 && errno != EINTR) error = errno;
  }
  if (descriptor >= 0) close(descriptor);
  if (error == 0 && rename(partial.c_str(), file.c_str()) == 0) return;
  if (error == 0) error = errno;
  unlink(partial.c_str());
  throw std::system_error(error, std::generic_category());
}

}  // namespace ocltune::layer
