#pragma once

#include "ocltune/models/work_group.hpp"
#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// What a GPU programmer would try first: sizes that are powers of two, and work-groups of
/// 128 to 256 work-items that are at least 32 wide.
class Heuristic {
 public:
  Heuristic(const std::vector<Parameter>& parameters, const SearchSettings& settings);

  /// 0 for a point that follows every rule, and about 1 less for each that it breaks.
  double operator()(const Point& point) const;

 private:
  /// By parameter and level.
  std::vector<std::vector<double>> penalties_;
  WorkGroupSize size_;
  WorkGroupSize width_;
};

}  // namespace ocltune
