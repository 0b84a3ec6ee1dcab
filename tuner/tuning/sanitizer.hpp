#pragma once

#include <memory>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune {

/// Runs configurations at a small size under Oclgrind, which sees the races and stray accesses
/// that a real device can hide.
class Sanitizer {
 public:
  /// Throws Error if Oclgrind is not installed.
  Sanitizer(const Problem& problem, const DeviceInfo& device, const PoolSettings& settings);

  /// An `ok` trial, or what was found. Where it could not look, `skipped_checks` says why.
  Reply check(const Config& config, const Config& default_config);

 private:
  std::vector<Scope> sizes_to_try(const Config& config) const;

  const Problem& problem_;
  DeviceInfo device_;
  TemporaryFolder folder_;
  std::unique_ptr<WorkerPool> pool_;
  PoolSettings settings_;
};

}  // namespace ocltune
