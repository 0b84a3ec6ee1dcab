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
  /// Set if it was declined because it is known to fail.
  std::string failure;
};

/// Merges the entries and their failures into the store, all or nothing. Where it holds one in the
/// same place, the better stays, unless `overwrite` is set. One that is known to fail displaces
/// none.
std::vector<ImportedBest> import_bests(Store& store, const std::vector<BestEntry>& entries,
                                       bool overwrite = false);

struct ExportSettings {
  /// Unset: nothing is read or written.
  std::optional<std::filesystem::path> file;
  /// Leaves out what the file held.
  bool replace = false;
  /// Its entries take its plan, even where they do not name its file.
  const Problem* problem = nullptr;
  /// What an application gets that picks nothing itself, in the words of ocltune_pick.
  std::string pick;
};

struct ExportedBests {
  /// All that the file is to hold.
  std::vector<BestEntry> entries;
  /// Of the given entries: how many were merged in, and how many were left out as stale.
  std::size_t added = 0;
  std::size_t stale = 0;
  bool is_written = false;
};

/// Merges entries of the store into a file of bests. Each entry, the file's too, is compared with
/// its problem file as that is now, and takes the constraints and the default from it.
ExportedBests export_bests(Store& store, std::vector<BestEntry> entries,
                           const ExportSettings& settings);

/// Keeps recordings, from any device, for the problem's searches to start from. They never count as
/// its own trials. All or nothing; returns the number of rows. Throws Error, naming the file.
/// The problem's `metrics` name columns that are no parameters.
std::size_t import_trials(Store& store, const Problem& problem,
                          const std::vector<std::filesystem::path>& recordings);

/// Throws Error if the store has no trial of the study.
Recording export_trials(Store& store, const Study& study);

}  // namespace ocltune
