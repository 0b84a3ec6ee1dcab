#pragma once

#include <optional>
#include <string>

namespace ocltune {

/// What became of one launched worker, or of one of this host's several devices.
struct WorkerReport {
  /// "worker 3 on node07", "device 1"
  std::string name;
  /// As `ocltune devices` counts on its host.
  std::size_t device_index = 0;
  /// Its time for the default configuration.
  std::optional<double> default_ms;
  /// Those that it measured, and that were kept.
  std::size_t trials = 0;
  /// Why it was given no trials, if its time was far from that of the others of its kind.
  std::optional<std::string> outlier;
  /// It was pre-empted, killed or cut off.
  bool lost = false;
};

}  // namespace ocltune
