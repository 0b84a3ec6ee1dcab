#pragma once

#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"

namespace ocltune {

/// A configuration in one case of a rule.
struct ServedCase {
  /// One of the case's shapes, from which one size at a time is changed.
  ShapeTuning& start;
  const ShapeTunings& all_shapes;
  const TuneSettings& settings;
  const Config& config;
  const SizeRanges& serves;
  bool reference_leaves_unwritten = false;
  /// The time budget is spent, so only cheap sizes are tried.
  bool is_late = false;
};

/// Tries the configuration at the least and the greatest value that the case has of each size,
/// within the range of the sweep's shapes, unless what has `passed` covers that already. Adds the
/// outcomes to the checked and the failed sizes of `evidence`. Throws Cancelled.
void check_case_edges(const ServedCase& served, std::vector<Scope> passed, Reply& evidence);

}  // namespace ocltune
