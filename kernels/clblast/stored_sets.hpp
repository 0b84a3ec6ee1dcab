#pragma once

#include <vector>

#include "ocltune/kernels/clblast/routine.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::blas {

/// The routine's bests on this device and at this precision, the latest first.
std::vector<BestEntry> stored_bests_of(const Routine& routine, Store& store, const BestEntry& like);

/// At most so many configurations that are good for one kernel. Those that have won at the most
/// shapes come first, and then their rivals, as a compromise may have won nowhere.
std::vector<Config> promising_sets(const Kernel& kernel, const std::vector<BestEntry>& bests,
                                   std::size_t most);

/// The entry from which applications get `config` in place of `shipped`.
BestEntry deployed_entry(BestEntry blank, const std::string& name, const Config& config,
                         const Config& shipped);

}  // namespace ocltune::blas
