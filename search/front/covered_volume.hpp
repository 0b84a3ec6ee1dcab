#pragma once

#include <span>
#include <vector>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// The hypervolume of a front, measured along rays from the origin, which is as quick for five
/// objectives as for two. Higher is better, and each objective should span about one unit.
class CoveredVolume {
 public:
  CoveredVolume(std::size_t objectives, Random& random);

  void add(std::span<const double> point);
  /// In proportion to what adding the point would gain.
  double gain(std::span<const double> point) const;

 private:
  /// The volume that the point covers around one ray.
  double volume_along(std::size_t ray, std::span<const double> point) const;

  /// For each ray, the reciprocals of its unit vector.
  std::vector<double> rays_;
  std::vector<double> covered_;
};

}  // namespace ocltune
