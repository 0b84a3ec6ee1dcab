#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "ocltune/problem/trial.hpp"

namespace ocltune {

/// One line that says why a trial failed, such as the compiler's first error.
std::string failure_cause(const Trial& trial);

/// Notices when candidate after candidate fails in the same way, before any has worked.
class EarlyFailures {
 public:
  explicit EarlyFailures(const Space& space);

  void add(const Trial& trial);
  const std::optional<std::string>& common_cause() const { return common_cause_; }

 private:
  std::map<std::string, int> counts_;
  /// Values of short lists, such as variants, that no failure has had yet.
  std::set<std::pair<std::string, Value>> untried_;
  std::optional<std::string> common_cause_;
};

}  // namespace ocltune
