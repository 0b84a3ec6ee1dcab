#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/trial.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

/// Measured configurations, in the order of the file's rows.
struct Recording {
  /// Holds exactly the rows' points. The parameters are sorted by name, as are their values.
  Space space;
  /// An observation's value is the time in ms, or its bound. A point may have several rows.
  std::vector<Observation> rows;
  /// What the values are, where they are not times: "energy (J)", "1 / GFLOP/s". Less is better.
  std::optional<std::string> objective;
  /// If not, a file that is written from it says so.
  bool outputs_checked = true;
  /// Empty, or the named numbers of each row. If a row has any, its `time_ms` is among them.
  std::vector<Scope> metrics;
};

/// CSV, T4 results or a cache of Kernel Tuner, told by content; plain or gzipped.
/// `metrics` names columns of a CSV that are no parameters. The other formats mark their own.
/// Throws Error, naming the file and the line or entry.
Recording read_recording(const std::filesystem::path& file,
                         const std::vector<std::string>& metrics = {});
/// Nothing for other JSON, such as a problem file.
std::optional<Recording> read_if_recording(const std::filesystem::path& file,
                                           const std::vector<std::string>& metrics = {});

/// The parameters and their values must be sorted.
Recording assemble_recording(std::vector<Parameter> parameters, std::vector<Observation> rows);

/// The trials must all have the same parameters.
Recording to_recording(const std::vector<Trial>& trials);
Trial to_trial(const Space& space, const Observation& row);
/// With the row's metrics.
Trial to_trial(const Recording& recording, std::size_t row);

/// Sorted, and without `time_ms`.
std::vector<std::string> metric_names(const Recording& recording);
/// Makes an expression over the parameters and metrics the value of each row. A row for which it
/// has none counts as cut short. Throws Error if no row has one.
void rank_by(Recording& recording, const Expression& objective);

/// The CSV that read_recording reads.
std::string recording_csv(const Recording& recording);

}  // namespace ocltune
