#pragma once

#include <filesystem>
#include <list>
#include <map>
#include <optional>
#include <string>

#include "ocltune/store/store.hpp"

namespace ocltune {

/// The problem files that entries name, as they are now. Each is read once.
class ProblemFiles {
 public:
  /// Relative paths, which come from a file of bests, start in `folder`.
  explicit ProblemFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool names(const BestEntry& entry, const std::string& file) const;
  /// From blank_entry(), for one of the entry's files whose problem it is still a best of.
  const BestEntry* current_version(const BestEntry& entry);
  /// One of its files can be read, and it is a best of none of them.
  bool is_stale(const BestEntry& entry);

 private:
  /// Unset for a file that is gone, or cannot be read.
  const std::optional<BestEntry>& read(const std::string& file);

  std::filesystem::path folder_;
  std::map<std::string, std::optional<BestEntry>> versions_;
  /// The current versions of entries whose files ask for generated variants.
  std::list<BestEntry> with_variants_;
};

}  // namespace ocltune
