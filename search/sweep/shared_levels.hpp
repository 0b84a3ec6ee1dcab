#pragma once

#include <optional>
#include <vector>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// A parameter's values may follow the sizes. This numbers those of all shapes together, so that a
/// point is the same configuration at every shape.
class SharedLevels {
 public:
  explicit SharedLevels(std::vector<Space> spaces);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  const Space& space(std::size_t shape) const { return spaces_[shape]; }
  Config config(const Point& shared) const;
  Point to_shared(std::size_t shape, Point own) const;
  /// Unset unless it is valid at the shape.
  std::optional<Point> to_own(std::size_t shape, const Point& shared) const;

 private:
  std::vector<Space> spaces_;
  std::vector<Parameter> parameters_;
  /// The parameters whose values differ between shapes. Their shared values are sorted.
  std::vector<std::size_t> differing_;
};

}  // namespace ocltune
