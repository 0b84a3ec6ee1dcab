#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "ocltune/draft/capture/profile.hpp"
#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/runtime/launch_record.hpp"

namespace ocltune::capture {

struct CaptureSettings {
  std::filesystem::path folder;
  std::vector<std::string> command;
  /// Empty: all.
  std::vector<std::string> kernels;
  std::size_t limit_bytes = 0;
  bool wants_variants = true;
};

/// Turns one run of a program under the layer into problem files.
class Capture {
 public:
  /// Prepares a private folder for the layer to record into. Throws Error if it cannot.
  explicit Capture(CaptureSettings settings);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture();

  /// The value for `recording_variable`.
  const std::filesystem::path& recording() const { return recording_; }

  /// For after the run: whether any process loaded the layer.
  bool has_records() const;
  /// For after the run. Each problem is replayed by a worker with `pool`, whose device is replaced
  /// by the launch's own.
  RunProfile write_problems(double elapsed_ms, const PoolSettings& pool) const;

 private:
  CaptureSettings settings_;
  std::filesystem::path recording_;
};

}  // namespace ocltune::capture
