#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/draft/variants.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"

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
  /// The problem asks for generated variants.
  bool rewrite = true;
};

struct Scaffold {
  std::filesystem::path file;
  std::string kernel;
  std::vector<std::string> other_kernels;
  /// How many comments begin with "GUESS".
  std::size_t guesses = 0;
  /// Of one run of the draft. Unset where that failed, and `failure` says why.
  std::optional<double> time_ms;
  std::string failure;
  std::optional<RewrittenKernel> variants;
};

/// Writes a commented problem file for a kernel, and runs it once. Throws Error rather than replace
/// a file.
Scaffold write_scaffold(const ScaffoldSettings& settings);

}  // namespace ocltune
