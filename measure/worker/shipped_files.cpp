#include "ocltune/measure/worker/shipped_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = 4096 * mebibyte;

bool is_here(const ShippedFile& file) {
  std::error_code missing;
  return access(file.path.c_str(), R_OK) == 0 &&
         fs::file_size(file.path, missing) == file.bytes.size() &&
         read_bytes(file.path, max_file_bytes) == file.bytes;
}

/// The whole path is kept, so that "../tool" is found, and cannot lead out of `root`.
fs::path under(const fs::path& root, const fs::path& path) {
  return root / ("/" / path).lexically_normal().relative_path();
}

}  // namespace

std::vector<ShippedFile> pack_files(const Problem& problem) {
  std::vector<ShippedFile> shipped_files;
  for (const std::string& name :
       std::set(problem.folder_files.begin(), problem.folder_files.end())) {
    if (fs::path(name).is_absolute()) continue;
    const fs::path file = fs::path(problem.folder) / name;
    shipped_files.push_back(
        {file, read_bytes(file, max_file_bytes), access(file.c_str(), X_OK) == 0});
  }
  return shipped_files;
}

fs::path unpack_files(const std::vector<ShippedFile>& shipped_files, const fs::path& folder,
                      std::optional<TemporaryFolder>& root) {
  if (access(folder.c_str(), X_OK) == 0 && std::ranges::all_of(shipped_files, is_here))
    return folder;
  root.emplace();
  for (const ShippedFile& file : shipped_files) {
    const fs::path copy = under(root->path(), file.path);
    fs::create_directories(copy.parent_path());
    write_file(copy, {file.bytes});
    if (file.is_executable) fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
  }
  fs::create_directories(under(root->path(), folder));
  return under(root->path(), folder);
}

}  // namespace ocltune
