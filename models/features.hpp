#pragma once

#include <vector>

#include "ocltune/models/feature_matrix.hpp"
#include "ocltune/models/work_group.hpp"

namespace ocltune {

/// A parameter's values, or nothing if any of them is a word.
std::vector<double> numbers_of(const Parameter& parameter);
bool is_power_of_two(double value);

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
  /// A feature that depends on one parameter.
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
