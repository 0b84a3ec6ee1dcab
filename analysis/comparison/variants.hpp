#pragma once

#include <vector>

#include "ocltune/models/roofline.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

bool states_counts(const Problem& problem);

/// The problem's counts in one configuration. Throws Error for one that is no number, or negative.
Work work_of(const Problem& problem, const DeviceInfo& device, const Config& config);

/// A combination of the parameters that the counts depend on.
struct Variant {
  Config config;
  Work work;
};

struct Variants {
  std::vector<Variant> found;
  /// False where there are, or may be, more.
  bool complete = true;
};

/// Those of the valid configurations, in the order of the parameters' values.
Variants list_variants(const Problem& problem, const DeviceInfo& device, const Space& space,
                       std::size_t most = 4096);

}  // namespace ocltune
