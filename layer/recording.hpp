#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocltune/layer/mode.hpp"
#include "ocltune/layer/snapshot.hpp"

namespace ocltune::layer {

/// What one process has launched, and its copy in the recording's folder. Not thread-safe.
class Recording {
 public:
  explicit Recording(std::filesystem::path folder);

  /// Keeps the source, and returns the name of its folder; nothing where the source is unknown.
  std::string add_program(const Build& build);
  void add_binary(const Build& build, const std::string& binary_hash);

  /// The record to which a launch belongs. `blank` holds all that tells kernels apart.
  LaunchRecord& record_for(const LaunchRecord& blank, const LaunchValues& launch);
  /// Whether the launch that comes next is worth copying its data for.
  bool wants_sample(LaunchRecord& record, const LaunchValues& launch) const;
  void add_launch(LaunchRecord& record, const LaunchValues& launch);
  void add_time(LaunchRecord& record, double time_ms);
  void add_sample(LaunchRecord& record, RecordedSample sample, const Snapshot& before,
                  const Snapshot& after);

  void save();
  /// A process may end without warning, and saving at each launch would be slow.
  void save_if_grown();

 private:
  std::size_t stored_bytes() const;
  std::string over_limit() const;

  std::filesystem::path folder_;
  RecordingSettings settings_;
  std::filesystem::path file_;
  std::deque<LaunchRecord> records_;
  /// Those that differ only in their ranges.
  std::map<std::string, std::vector<LaunchRecord*>> ranges_;
  std::set<const LaunchRecord*> uncapturable_;
  /// For each key of a record's `extremes`, the number to beat.
  std::map<const LaunchRecord*, std::vector<std::int64_t>> bounds_;
  double time_ms_ = 0;
  double saved_time_ms_ = 0;
  bool has_new_record_ = false;
};

}  // namespace ocltune::layer
