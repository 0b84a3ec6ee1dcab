#pragma once

#include <filesystem>
#include <vector>

#include "ocltune/store/formats/recording.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {

struct ImportedBest {
  enum class Outcome { added, replaced, unchanged, declined };
  Outcome outcome = Outcome::added;
  BestEntry entry;
  /// What the store held in its place.
  std::optional<BestEntry> stored;
};

/// Merges the entries into the store, all or nothing. Where it holds one in the same place, the
/// better stays, unless `overwrite` is set.
std::vector<ImportedBest> import_bests(Store& store, const std::vector<BestEntry>& entries,
                                       bool overwrite = false);

/// Keeps recordings, from any device, for the problem's searches to start from. They never count as
/// its own trials. All or nothing; returns the number of rows. Throws Error, naming the file.
std::size_t import_trials(Store& store, const Problem& problem,
                          const std::vector<std::filesystem::path>& recordings);

/// Throws Error if the store has no trial of the study.
Recording export_trials(Store& store, const Study& study);

}  // namespace ocltune
