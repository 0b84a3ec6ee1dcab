#pragma once

#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/look_up.hpp"

namespace ocltune {

struct CheckSettings {
  PoolSettings pool;
  /// The loosest match that counts as current.
  Match accepted = Match::exact;
  std::uint64_t seed = 0;
};

struct CheckResult {
  Choice choice;
  /// Empty if it is current, right and fast.
  std::string failure;
  /// Over the default, as measured now. Unset if it is the default, or the default fails.
  std::optional<Speedup> speedup;
};

/// Looks the problem up in `entries`, checks that configuration on new inputs and at the check
/// sizes, and races it against the default. Stores nothing.
CheckResult check_best(const Problem& problem, std::vector<BestEntry> entries,
                       const CheckSettings& settings);

/// The least that a measured lead's interval must reach, where tuning's began at `recorded_low`.
double required_lead(double recorded_low);

}  // namespace ocltune
