#pragma once

#include <string>
#include <vector>

#include "ocltune/analysis/report/folder_page.hpp"
#include "ocltune/cli/problem_options.hpp"

namespace ocltune::cli {

/// Whether PROBLEM names a folder of problem files, such as one that `capture` wrote.
bool names_folder(const ProblemOptions& options);

struct ProblemFolder {
  /// With each part's file and time, and as yet no results.
  report::FolderReport report;
  /// For each part: the command's options with its file, and unless --device is given, with the
  /// device that it was captured on.
  std::vector<ProblemOptions> options;
};

/// Throws Error for a folder without problem files, and for options that suit one problem only.
ProblemFolder open_folder(const ProblemOptions& options);

}  // namespace ocltune::cli
