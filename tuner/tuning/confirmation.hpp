#pragma once

#include <cstdint>
#include <optional>

#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune {

/// The search uses seed 0; any that is no multiple of four gives other poison too.
inline std::uint64_t finals_input_seed(std::uint64_t seed) { return 4 * seed + 1; }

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

/// For a run at a derived size, where one at the tuned size takes `run_ms`.
double derived_run_limit_ms(double run_ms);

/// Checks the configuration at sizes that the problem does not state. Nothing where the reference
/// does not work there, or leaves outputs unwritten, which it is not known to do elsewhere.
std::optional<Reply> try_at_sizes(WorkerPool& pool, const ConfirmationSettings& settings,
                                  const Scope& sizes, double run_limit_ms,
                                  bool reference_leaves_unwritten);

}  // namespace ocltune
