#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"

namespace ocltune {

struct RewrittenKernel {
  std::string name;
  /// Such as "merged work-items". Empty: it has no variant.
  std::vector<std::string> variants;
  /// For each kind that is left out, the line that prevents it.
  std::vector<std::string> notes;
};

struct Rewritten {
  /// Its default is still the original. Where no kernel has a variant, it is unchanged.
  Problem problem;
  std::vector<RewrittenKernel> kernels;

  bool has_variants() const;
};

/// Generates variants of the kernels that a problem launches. The source is read as the compiler of
/// `device`, a selector, reads it. Throws Error for a problem that launches no kernel.
Rewritten with_variants(const Problem& problem, const std::string& device);

/// Writes the problem file and its source into `folder`, and gives the problem file's path. Throws
/// Error rather than replace a file that differs.
std::filesystem::path write_rewritten(const Problem& problem, const std::filesystem::path& folder);

}  // namespace ocltune
