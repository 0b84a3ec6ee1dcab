#pragma once

#include <span>
#include <string_view>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// From the closest to the loosest.
enum class Match { exact, other_size, other_driver, similar_device, default_config };

/// "exact", "other_size", "other_driver", "similar_device" or "default".
const char* match_name(Match match);

struct Choice {
  Config config;
  Match match = Match::default_config;
  /// Where the configuration was measured. Unset for the default.
  std::optional<BestEntry> entry;
  /// For the default: why no entry was taken.
  std::string reason;
};

/// The configuration to run at `plan.sizes`. It lies in the plan's space there, within the device's
/// limits, and within what the entries' checks and failures show. The entries must all be of the
/// plan's problem and objective; of two that match equally the earlier is taken. `failures` add to
/// those that they carry. Throws Error if the default is needed, but cannot run or is known to
/// fail.
Choice look_up(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
               std::span<const KnownFailure> failures = {});
/// The same, where no winner may be used.
Choice look_up_default(const Plan& plan, const DeviceInfo& device,
                       std::span<const BestEntry> entries);

/// Those of `configs` that lie in the plan's space at its sizes, and within the device's limits.
std::vector<Config> launchable(const Plan& plan, const DeviceInfo& device,
                               std::vector<Config> configs);

/// "transpose at cols=64 rows=64 on DEVICE, driver 3.1"
std::string entry_place(const BestEntry& entry);
/// The match's name, with the entry's place or the reason for the default.
std::string match_text(const Choice& choice);

/// The reverse of to_text().
Config config_from_text(std::string_view text);

}  // namespace ocltune
