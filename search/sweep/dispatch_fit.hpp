#pragma once

#include <vector>

#include "ocltune/search/sweep.hpp"

namespace ocltune {

/// How well each of some configurations serves one shape.
struct ShapeSpeeds {
  Shape shape;
  /// As shares of the best speed there. Negative where a configuration must not be sent.
  std::vector<double> speeds;
  /// It is none of the sweep's shapes, so it cannot be a case on its own.
  bool is_between = false;
};

/// The cases of the small decision tree, over at most `most_configs` of the configurations, that
/// has the best weighted mean speed. It splits on `sizes`, and of two that do equally well, on the
/// earlier.
Dispatch fit_dispatch(const std::vector<std::optional<Config>>& configs,
                      const std::vector<ShapeSpeeds>& shapes, std::size_t most_configs,
                      const std::vector<std::string>& sizes);

}  // namespace ocltune
