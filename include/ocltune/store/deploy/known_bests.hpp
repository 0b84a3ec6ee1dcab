#pragma once

#include <filesystem>
#include <vector>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// An entry that says what it is the best of, but holds no configuration yet.
BestEntry blank_entry(const Problem& problem, const DeviceInfo& device);

/// The device's best configuration for the problem at its sizes, and how it matches: from the store
/// and the results shipped with ocltune, else the default. Measures and writes nothing.
Choice find_best(const Problem& problem, const DeviceInfo& device, Store& store);

/// The same among `entries`, which may be of any problem.
Choice find_best(const Problem& problem, const DeviceInfo& device, std::vector<BestEntry> entries);

/// The entries with the problem's name, of any version: the store's, the latest first, then the
/// shipped ones.
std::vector<BestEntry> known_bests(const Problem& problem, Store& store);

/// Those with the problem's name, source, launches and objective.
std::vector<BestEntry> current_bests(const Problem& problem, std::vector<BestEntry> entries);

/// The entries of a file that `export` wrote. Throws Error, naming the file.
std::vector<BestEntry> read_bests_file(const std::filesystem::path& file);

}  // namespace ocltune
