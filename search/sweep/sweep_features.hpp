#pragma once

#include <vector>

#include "ocltune/models/feature_matrix.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

/// The values of a shape's sizes that vary in a sweep, each at least 1.
using Extents = std::vector<double>;

/// Describes a configuration at a shape. What matters across sizes is how a tile fits the problem,
/// so besides parameters and sizes there are their ratios, and the padding that tiles need.
class SweepFeatures {
 public:
  SweepFeatures(const std::vector<Parameter>& parameters, std::size_t size_count);

  /// Many features, from which trees pick.
  FeatureMatrix for_trees(const std::vector<Point>& points, const Extents& extents) const;
  /// Few features, as a Gaussian process weighs each.
  FeatureMatrix for_process(const std::vector<Point>& points, const Extents& extents) const;
  const std::vector<Feature>& process_features() const { return process_features_; }

 private:
  /// A parameter whose values are all at least 1, and so may be a side of a tile.
  struct Length {
    std::size_t parameter;
    std::vector<double> values;
    double log_largest;
  };
  std::vector<double> lengths_of(const Point& point) const;

  std::vector<std::size_t> varying_;
  std::vector<Length> lengths_;
  std::vector<Feature> process_features_;
};

}  // namespace ocltune
