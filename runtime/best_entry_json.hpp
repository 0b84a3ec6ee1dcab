#pragma once

#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {

// The store holds these as they are: renaming a member changes its format.
OCLTUNE_JSON_MEMBERS(DeviceInfo, name, vendor, platform, driver, type, extensions, properties)
OCLTUNE_JSON_MEMBERS(Speedup, value, low, high)
OCLTUNE_JSON_MEMBERS(BestEntry, plan, source_hash, objective, device, config, time_ms,
                     default_config, default_time_ms, speedup, checked_sizes, local_bytes, rivals,
                     measured_at)

}  // namespace ocltune
