#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/analysis/comparison/comparison.hpp"

namespace ocltune {

/// Where a device and the baseline are equally fast.
struct BreakEven {
  /// Unset where that is not within the sweep. Of several crossings, the last.
  std::optional<double> size;
  /// Whether the device leads at the largest size.
  bool ends_faster = false;
  std::size_t crossings = 0;
};

/// `sweep` is in rising order of the size called `size_name`. Nothing for the baseline itself, or
/// for a device with a speedup at fewer than two sizes.
std::optional<BreakEven> find_break_even(const std::vector<Comparison>& sweep,
                                         const std::string& size_name, std::size_t device_index,
                                         Timing timing);

}  // namespace ocltune
