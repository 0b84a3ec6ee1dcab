#pragma once

#include <array>

#include "ocltune/models/work_group.hpp"
#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Describes a configuration by what any kernel has: the shape of its work-group, the work of one
/// work-item, and how large and how round its other numbers are.
class TraitEncoder {
 public:
  static constexpr std::size_t width = 40;
  using Traits = std::array<float, width>;

  TraitEncoder(const std::vector<Parameter>& parameters, const SearchSettings& settings);

  /// Each is from 0 to 1, and 0 where it is unknown.
  Traits encode(const Point& point) const;
  double group_size(const Point& point) const { return size_ ? size_(point) : 0; }

 private:
  struct Number {
    std::size_t parameter;
    std::vector<float> positions;
    std::vector<bool> is_odd;
  };

  WorkGroupSize size_;
  WorkGroupSize width_;
  std::array<WorkGroupSize, 2> work_;
  /// The numeric parameters that are not known to shape the launch.
  std::vector<Number> others_;
};

}  // namespace ocltune
