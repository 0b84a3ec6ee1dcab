#pragma once

#include <vector>

#include "ocltune/draft/capture/launch_groups.hpp"
#include "ocltune/draft/capture/launch_numbers.hpp"

namespace ocltune::capture {

/// One without `after` has the data of another launch, so the program's own kernel says what is
/// right.
struct ChosenSample : RecordedSample {
  const LaunchGroup* group = nullptr;
  /// The program's time that it stands for, if it is timed. Zero for one that is only checked.
  double weight_ms = 0;
};

/// The launches at which a problem is timed and checked.
struct Samples {
  /// The first is the timed one with the most weight.
  std::vector<ChosenSample> chosen;
  /// Those that differ between the program's launches.
  std::vector<Number> changing;
  /// Those of them that differ only from one group to another.
  std::vector<Number> exact;
  /// The program used more values than are checked, and the checked ones include the extremes.
  bool between = false;
};

/// The groups are of one kernel, the slowest first, and each has a sample. The result stands for
/// the first, and for as many of the others as one problem can hold.
Samples choose_samples(const std::vector<const LaunchGroup*>& groups, const KernelTraits& traits);

}  // namespace ocltune::capture
