#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace ocltune {

/// The scale on which each of an output's scalars is judged. A sum that cancels to almost nothing
/// keeps the rounding error of its like, so that is not its own magnitude, but the typical one of
/// the field that it belongs to. A field is a group of magnitudes that stands apart from the
/// others.
class Scales {
 public:
  /// Gives 0 for a scalar that says nothing of the scale.
  using Magnitude = std::function<double(std::size_t index)>;

  Scales(std::size_t count, Magnitude magnitude);

  double of(std::size_t index) const;
  /// That of the smallest sizeable field, and the scale of a zero. It is 0 if all are zero.
  double typical() const { return typical_; }
  /// That of the field that holds the median.
  double central() const { return central_; }

  /// A rare field can hide among the smaller members of a common one. This finds a stride at which
  /// the scalars in line with `index` are all below `limit`, throughout the output.
  std::optional<std::size_t> stride_below(std::size_t index, double limit) const;

 private:
  std::size_t count_;
  Magnitude magnitude_;
  /// By binary exponent.
  std::vector<double> scales_;
  double typical_ = 0;
  double central_ = 0;
};

}  // namespace ocltune
