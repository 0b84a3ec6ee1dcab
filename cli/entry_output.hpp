#pragma once

#include "ocltune/cli/json_output.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::cli {

JsonOutput entry_json(const BestEntry& entry);

}  // namespace ocltune::cli
