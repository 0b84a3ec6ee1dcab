#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/analysis/report/report.hpp"

namespace ocltune::report {

/// One problem of a folder.
struct FolderPart {
  std::string file;
  /// What its launches took in the captured run. Zero where that is unknown.
  double time_ms = 0;
  /// What the program gains there: 1 without a winner.
  double speedup = 1;
  /// Unset where it has no results, which `note` then explains.
  std::optional<Report> report;
  std::string note;
};

/// A whole program, as far as it was captured.
struct FolderReport {
  std::string name;
  /// The slowest first.
  std::vector<FolderPart> parts;
  /// Of the captured runs: all their launches, and from start to end. Zero without a capture.
  double device_ms = 0;
  double elapsed_ms = 0;

  /// The device's time with every winner applied.
  double tuned_ms() const;
  /// Of the whole run, where the host's part stays as it is.
  double program_speedup() const;
};

std::string page_of(const FolderReport& folder);

}  // namespace ocltune::report
