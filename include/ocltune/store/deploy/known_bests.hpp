#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

/// The device's best configuration for the problem at its sizes, and how it matches: from the store
/// and the results shipped with ocltune, else the default. Measures and stores nothing.
/// `pick` is as for ocltune_pick, and throws Error if no tuning offers it.
Choice find_best(const Problem& problem, const DeviceInfo& device, Store& store,
                 const std::string& pick = "");

/// The same among `entries`, which may be of any problem.
Choice find_best(const Problem& problem, const DeviceInfo& device, std::vector<BestEntry> entries,
                 const std::string& pick = "");

/// The store's entries with the problem's name, of any version, the latest first. One of format
/// version 1 gets the problem's identity if its trials show that it was tuned for this problem, and
/// another identity if they show that it was not.
std::vector<BestEntry> stored_bests(const Problem& problem, Store& store);

/// Those, then the shipped ones.
std::vector<BestEntry> known_bests(const Problem& problem, Store& store);

/// Stores the identities that stored_bests() confirms.
void adopt_version_1_bests(const Problem& problem, Store& store);

/// Why `entry` is no best of the problem that `current`, from blank_entry(), stands for. Unset if
/// it is one. The objective does not count.
std::optional<std::string> why_stale(const BestEntry& entry, const BestEntry& current);

/// Those that were verified for the problem as it is, under its objective.
std::vector<BestEntry> current_bests(const Problem& problem, std::vector<BestEntry> entries);

/// Those, and its fronts and its winners under requirements.
std::vector<BestEntry> bests_and_trade_offs(const Problem& problem, std::vector<BestEntry> entries);

/// The entries of a file that `export` wrote. Throws Error, naming the file.
std::vector<BestEntry> read_bests_file(const std::filesystem::path& file);
/// The same for its text.
std::vector<BestEntry> bests_in_text(std::string_view text);

}  // namespace ocltune
