#pragma once

#include <cstdint>
#include <vector>

#include "ocltune/models/dataset.hpp"
#include "ocltune/models/feature_matrix.hpp"

namespace ocltune {

/// A feature of two variables whose values are all above zero.
struct Combination {
  enum class Kind : std::uint8_t {
    product,
    ratio,
    /// How full the product leaves its last group of 64, as work-items fill wavefronts.
    fill,
    /// Whether the first is a multiple of the second.
    multiple,
  };
  Kind kind = Kind::product;
  std::size_t first = 0;
  std::size_t second = 0;

  bool operator==(const Combination&) const = default;
};

/// Whether it has several values, all of them numbers above zero.
bool can_combine(const Variable& variable);

/// Those among these variables that are not plainly constant.
std::vector<Combination> combinations_of(const std::vector<Variable>& variables,
                                         const std::vector<std::size_t>& among);

/// The features of a cost model: each variable's own, and then one for each combination.
/// Saved models rely on them, so any change needs a new version of the model file.
/// Sizes are held within their measured range; beyond it, the size trend takes over.
class CostFeatures {
 public:
  CostFeatures(const std::vector<Variable>& variables, std::vector<Combination> combinations);

  const std::vector<Feature>& features() const { return features_; }
  /// The sum of the weights of each variable's own features.
  std::vector<double> by_variable(const std::vector<double>& weights) const;
  /// `last`, unless it is empty, gives each row one more value.
  FeatureMatrix encode(const std::vector<Input>& inputs,
                       const std::vector<double>& last = {}) const;

 private:
  enum class Aspect : std::uint8_t { level, magnitude, place, power_of_two };
  struct Axis {
    bool is_size = false;
    /// By level; empty where any value is a word.
    std::vector<double> numbers;
    std::vector<double> magnitudes;
    double least = 0;
    double most = 0;
    /// Of the magnitudes: logarithms, where the values allow it.
    double centre = 0;
    double span = 0;
  };
  /// One variable in one input.
  struct Reading {
    double number = 0;
    double magnitude = 0;
  };
  void add_variable(const Variable& variable);
  float combine(const Combination& combination, const std::vector<Reading>& readings) const;

  std::vector<Feature> features_;
  std::vector<Axis> axes_;
  std::vector<std::pair<std::size_t, Aspect>> own_;
  /// The parameters that are sometimes a power of two, and sometimes not.
  std::vector<std::size_t> mixed_;
  std::vector<Combination> combinations_;
};

}  // namespace ocltune
