#pragma once

#include <map>
#include <string>

#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

/// Shows a search on standard error: one line that is rewritten on a terminal, and elsewhere
/// a line for each new best and every ten seconds.
class ProgressLine {
 public:
  explicit ProgressLine(bool budget_was_given) : budget_was_given_(budget_was_given) {}
  void operator()(const Progress& progress);

 private:
  void announce(const Progress& progress);

  bool budget_was_given_;
  /// For each kind of device, by its identity.
  std::map<std::string, std::size_t> reused_;
  double shown_at_ms_ = 0;
};

/// Leaves the terminal's line empty for what is printed next.
void clear_progress_line();

}  // namespace ocltune::cli
