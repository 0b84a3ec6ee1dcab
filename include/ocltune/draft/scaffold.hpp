#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune {

struct ScaffoldSettings {
  std::filesystem::path source;
  /// Empty: beside the source, with the extension .json.
  std::filesystem::path output;
  /// Empty: the kernel that is named like the file, or else the first.
  std::string kernel;
  /// For the compiler. Paths in them are relative to the problem file.
  std::string options;
  PoolSettings pool;
};

struct Scaffold {
  std::filesystem::path file;
  std::string kernel;
  std::vector<std::string> other_kernels;
  /// How many comments begin with "GUESS".
  std::size_t guesses = 0;
};

/// Writes a commented problem file for a kernel. Throws Error rather than replace a file.
Scaffold write_scaffold(const ScaffoldSettings& settings);

}  // namespace ocltune
