#pragma once

#include <string>

#include "ocltune/cli/json_output.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::cli {

JsonOutput entry_json(const BestEntry& entry);

/// "transpose at cols=64 rows=64 on DEVICE, driver 3.1"
std::string entry_place(const BestEntry& entry);

}  // namespace ocltune::cli
