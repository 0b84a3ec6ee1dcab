#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

/// A file that a problem's commands need, on its way to a node that may not have it.
struct ShippedFile {
  /// Absolute, on the coordinator's host.
  std::string path;
  std::string bytes;
  bool is_executable = false;
};

/// The problem's `folder_files`. One that is named by an absolute path stays where it is.
std::vector<ShippedFile> pack_files(const Problem& problem);

/// The folder in which commands run on this node: `folder` itself where it holds these very files,
/// as on a shared file system, else a copy, which lasts as long as `root`.
std::filesystem::path unpack_files(const std::vector<ShippedFile>& shipped_files,
                                   const std::filesystem::path& folder,
                                   std::optional<TemporaryFolder>& root);

}  // namespace ocltune
