#pragma once

#include <optional>
#include <vector>

#include "ocltune/problem/trial.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// Enough to follow many shapes closely, and few enough to ship.
constexpr std::size_t usual_most_configs = 16;

/// What a sweep found at one of its shapes.
struct SweptShape {
  /// With all the problem's sizes.
  Shape shape;
  /// What the rule sends here, as it is stored. Unset where nothing passed.
  std::optional<BestEntry> best;
  std::vector<SkippedCheck> skipped_checks;
};

struct RuleCase {
  SizeRanges serves;
  Config config;
  /// It stands for the default, which may differ from shape to shape.
  bool is_default = false;
};

struct SweepResult {
  /// The cases exclude one another, and each holds at least one of the shapes.
  std::vector<RuleCase> rule;
  /// In rising order of their sizes.
  std::vector<SweptShape> shapes;
};

/// The weighted geometric mean over the shapes. Unset unless each has a confirmed speedup.
std::optional<double> mean_speedup(const SweepResult& sweep);

}  // namespace ocltune
