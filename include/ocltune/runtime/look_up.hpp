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

/// The configuration to run at `plan.sizes`. It lies in the plan's space there, and within the
/// device's limits. The entries must all be of the plan's source, launches and objective; of two
/// that match equally the earlier is taken. Throws Error if not even the default can run.
Choice look_up(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries);

/// "transpose at cols=64 rows=64 on DEVICE, driver 3.1"
std::string entry_place(const BestEntry& entry);
/// The match's name, with the entry's place or the reason for the default.
std::string match_text(const Choice& choice);

/// The reverse of to_text().
Config config_from_text(std::string_view text);

}  // namespace ocltune
