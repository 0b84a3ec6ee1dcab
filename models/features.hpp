#pragma once

#include <functional>
#include <vector>

#include "ocltune/models/feature_matrix.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

/// The work-items in a point's work-group, or 0 if unknown.
using WorkGroupSize = std::function<double(const Point&)>;

/// Describes a configuration by numbers along which a kernel's speed tends to change.
class FeatureEncoder {
 public:
  /// Without `work_group_size`, the work-group is guessed from the parameters' names.
  explicit FeatureEncoder(const std::vector<Parameter>& parameters,
                          WorkGroupSize work_group_size = {});

  const std::vector<Feature>& features() const { return features_; }
  /// A value for each feature.
  std::vector<float> encode(const Point& point) const;

 private:
  /// A feature that is the sum of one entry from each of some parameters' tables.
  struct Term {
    std::size_t feature;
    std::size_t parameter;
    std::vector<float> by_level;
  };
  void add_parameter(std::size_t index, const Parameter& parameter);

  std::vector<Feature> features_;
  std::vector<Term> terms_;
  WorkGroupSize work_group_size_;
};

}  // namespace ocltune
