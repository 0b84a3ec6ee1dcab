#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/store/deploy/transfer.hpp"

namespace ocltune {

/// Bests and failures from several sources, with one entry in each place.
class MergedBests {
 public:
  explicit MergedBests(const std::vector<BestEntry>& entries);

  /// Comes before add(), so that the order of the sources does not matter.
  void add_failures(const std::vector<BestEntry>& sources);
  /// The better stays, unless `overwrite` is set. One that is known to fail never displaces
  /// another.
  ImportedBest add(const BestEntry& entry, bool overwrite);
  /// Each with all that is known to fail in its problem.
  std::vector<BestEntry> entries() const;

 private:
  std::optional<std::string> failure_of(const BestEntry& entry) const;
  std::vector<BestEntry> failure_sources(const BestEntry& entry) const;

  /// By all of their place but the problem's identity.
  std::map<std::string, std::vector<BestEntry>> entries_;
  /// By code_id(), one entry for each list of failures.
  std::map<std::string, std::vector<BestEntry>> failure_sources_;
};

}  // namespace ocltune
