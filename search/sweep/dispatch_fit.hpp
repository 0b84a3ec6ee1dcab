#pragma once

#include <vector>

#include "ocltune/search/sweep.hpp"

namespace ocltune {

/// How well each of some configurations serves one shape.
struct ShapeSpeeds {
  Shape shape;
  /// As shares of the best speed there. Negative where a configuration must not be sent.
  std::vector<double> speeds;
};

/// The small tree, over at most `most_configs` of the points, with the best weighted mean speed.
Dispatch fit_dispatch(const std::vector<Point>& points, const std::vector<ShapeSpeeds>& shapes,
                      std::size_t most_configs);

}  // namespace ocltune
