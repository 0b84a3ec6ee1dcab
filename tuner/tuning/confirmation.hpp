#pragma once

#include <cstdint>

#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune {

struct ConfirmationSettings {
  Config config;
  Config default_config;
  /// Of the inputs, as in a request.
  std::uint64_t seed = 0;
  /// What a long search can spare for larger sizes. If it is negative, none is tried.
  double spare_ms = 0;
};

/// The checks that are too dear for any but the winner: many checked runs with varied poison, and
/// the derived sizes. The pool must be idle. If the reply's trial is `ok`, its `checked_sizes` and
/// `failed_sizes` say what became of those sizes. Throws Cancelled.
Reply confirm_winner(WorkerPool& pool, const Problem& problem,
                     const ConfirmationSettings& settings);

}  // namespace ocltune
