#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// Has configurations simulated by Oclgrind, which sees the races, stray accesses and uninitialised
/// reads that a real device can hide. Its workers run on this host, behind those of the tuning.
class Sanitizer {
 public:
  /// Starts nothing yet.
  Sanitizer(const Problem& problem, WorkerPool& tuning_pool, const TuneSettings& settings);

  /// Begins a configuration's check, unless it has been begun.
  void start(const Config& config, const Config& default_config);
  /// Waits for a configuration's check, and gives an `ok` trial or what was found. Where Oclgrind
  /// could not look, `not_sanitized` says why. Throws Cancelled.
  Reply check(const Config& config, const Config& default_config);

  /// Whether a check is under way.
  bool is_busy();
  /// Of the checks that have ended.
  std::vector<Trial> failures();

 private:
  void take_reply();

  const Problem& problem_;
  WorkerPool& tuning_pool_;
  PoolSettings settings_;
  std::unique_ptr<WorkerPool> pool_;
  /// Set where Oclgrind can check nothing.
  std::string why_not_;
  std::set<Config> started_;
  std::map<Config, Reply> replies_;
};

}  // namespace ocltune
