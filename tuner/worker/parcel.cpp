#include "ocltune/tuner/worker/parcel.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = 4096 * mebibyte;

bool is_here(const ParcelFile& file) {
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

std::vector<ParcelFile> pack_parcel(const Problem& problem) {
  std::vector<ParcelFile> parcel;
  for (const std::string& name :
       std::set(problem.folder_files.begin(), problem.folder_files.end())) {
    if (fs::path(name).is_absolute()) continue;
    const fs::path file = fs::path(problem.folder) / name;
    parcel.push_back({file, read_bytes(file, max_file_bytes), access(file.c_str(), X_OK) == 0});
  }
  return parcel;
}

fs::path unpack_parcel(const std::vector<ParcelFile>& parcel, const fs::path& folder,
                       std::optional<TemporaryFolder>& root) {
  if (access(folder.c_str(), X_OK) == 0 && std::ranges::all_of(parcel, is_here)) return folder;
  root.emplace();
  for (const ParcelFile& file : parcel) {
    const fs::path copy = under(root->path(), file.path);
    fs::create_directories(copy.parent_path());
    write_file(copy, {file.bytes});
    if (file.is_executable) fs::permissions(copy, fs::perms::owner_exec, fs::perm_options::add);
  }
  fs::create_directories(under(root->path(), folder));
  return under(root->path(), folder);
}

}  // namespace ocltune
