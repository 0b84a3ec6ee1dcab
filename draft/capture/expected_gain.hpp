#pragma once

#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::capture {

/// What the launches of one problem gain together.
struct ExpectedGain {
  double speedup = 1;
  /// Why a winner adds nothing to it, if one does not.
  std::string note;
};

/// `bests` are of one device. A shape that has none of them stays as it is.
ExpectedGain expected_gain(const Problem& problem, const std::vector<BestEntry>& bests);

}  // namespace ocltune::capture
