#pragma once

#include <filesystem>
#include <functional>

#include "ocltune/measure/pool/pool_settings.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

struct CheckSettings {
  PoolSettings pool;
  /// The loosest match that counts as current.
  Match accepted = Match::exact;
  std::uint64_t seed = 0;
  /// Otherwise only what the look-up offers at the problem's own sizes is tried.
  bool tries_every_entry = true;
  /// Gives the problem at an entry's sizes. Unset: only its `sizes` are replaced.
  std::function<Problem(const Scope&)> problem_at;
  /// Where failures are recorded, so that the look-up no longer offers them.
  std::filesystem::path store = default_store_path();
};

/// One configuration at one setting of the sizes.
struct CheckedEntry {
  Scope sizes;
  Config config;
  /// Empty if it passed, or was skipped.
  std::string failure;
  /// Why it was not tried. Empty if it was.
  std::string skipped;
  std::optional<Speedup> speedup;
};

struct CheckResult {
  /// At the problem's own sizes.
  Choice choice;
  /// The first among the entries. Empty if all are current, right and fast.
  std::string failure;
  /// Of the choice over the default, as measured now. Unset if it is the default, or that fails.
  std::optional<Speedup> speedup;
  /// The choice comes first.
  std::vector<CheckedEntry> entries;
  /// Why a failure could not be recorded, if one could not.
  std::string store_error;
};

/// Looks the problem up in `entries`, checks that configuration on new inputs and at the check
/// sizes, and races it against the default. It does the same for the device's other entries.
CheckResult check_best(const Problem& problem, std::vector<BestEntry> entries,
                       const CheckSettings& settings);

/// The least that a measured lead's interval must reach, where tuning's began at `recorded_low`.
double required_lead(double recorded_low);

}  // namespace ocltune
