#pragma once

#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {

// The store holds these as they are: renaming a member changes its format.
OCLTUNE_JSON_MEMBERS(DeviceInfo, name, vendor, platform, driver, type, extensions, properties)
OCLTUNE_JSON_MEMBERS(Speedup, value, low, high)
OCLTUNE_JSON_MEMBERS(FrontMember, config, time_ms, metrics, scores, checked_sizes, failed_sizes,
                     not_sanitized, local_bytes)
OCLTUNE_JSON_MEMBERS(Front, objectives, members)
OCLTUNE_JSON_MEMBERS(ProblemIdentity, parts, headers, input_hash, program_hash)
OCLTUNE_JSON_MEMBERS(SizeRange, from, below)

/// Without the failures, which the store keeps apart.
void to_json(Json& json, const BestEntry& entry);
/// Also reads what format version 1 wrote.
void from_json(const Json& json, BestEntry& entry);

/// JSON has no infinity, so a time that overflowed becomes the largest number.
double finite_time_ms(double time_ms);
/// Unset for a speedup that is not a finite number above zero.
std::optional<Speedup> finite_speedup(const std::optional<Speedup>& speedup);

}  // namespace ocltune
