#pragma once

#include <string>

#include "ocltune/store/database.hpp"
#include "ocltune/store/study.hpp"

namespace ocltune {

/// The store holds one entry for each problem, sizes, objective, device and driver.
std::string place_of(const BestEntry& entry);

void write_best(Database& database, const BestEntry& entry);

/// Of two in one place, a fault stays over any other failure, and otherwise the later.
void write_failure(Database& database, const ProblemKey& problem, const KnownFailure& failure);

}  // namespace ocltune
