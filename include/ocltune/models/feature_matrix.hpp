#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace ocltune {

/// One input of a regression, and what is believed about it before any data.
struct Feature {
  std::string name;
  /// A category holds whole numbers, and any two that differ are one unit apart.
  /// Other features should span about one unit.
  bool categorical = false;
  /// The likeliest weight of its squared difference in the distance between two rows.
  /// With a weight of 0 it acts through its trend alone.
  double weight = 1;
  /// A linear trend along it: the expected slope, and the variance of that expectation.
  double slope = 0;
  double slope_variance = 0;
};

/// Rows of feature values, stored end to end.
class FeatureMatrix {
 public:
  explicit FeatureMatrix(std::size_t width) : width_(width) {}
  std::size_t width() const { return width_; }
  std::size_t size() const { return size_; }
  const float* data() const { return values_.data(); }
  std::span<const float> operator[](std::size_t row) const {
    return {values_.data() + row * width_, width_};
  }
  void push_back(std::span<const float> row) {
    values_.insert(values_.end(), row.begin(), row.end());
    ++size_;
  }

 private:
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<float> values_;
};

}  // namespace ocltune
