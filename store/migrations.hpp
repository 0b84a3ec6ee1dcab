#pragma once

#include <cstdint>
#include <string>

#include "ocltune/runtime/plan.hpp"
#include "ocltune/store/database.hpp"

namespace ocltune {

/// 0 for a database without any table. Throws Error for another program's, or a newer ocltune's.
std::int64_t format_version(Database& database);

/// Brings an empty or older store to the current format, in one transaction. Of several processes
/// that try at once, the first does the work.
void migrate(Database& database);

/// A study's `version`, as format version 1 computed it.
std::string version_1_of(const std::string& workload, const std::string& source_hash, Plan plan);

}  // namespace ocltune
