#pragma once

#include <vector>

#include "ocltune/models/dataset.hpp"

namespace ocltune {

/// A cost grows as a power of each size.
struct SizeTrend {
  /// For each variable; zero for parameters.
  std::vector<double> exponents;

  /// The logarithm of the growth, up to a constant.
  double at(const Input& input) const;
};

/// Sizes that never varied, or only together, are taken to count in proportion.
SizeTrend fit_size_trend(const std::vector<Variable>& variables, const std::vector<Input>& inputs,
                         const std::vector<double>& log_costs);

/// How far the trend may be off, by the distance to the nearest sizes that were measured.
class SizeDoubt {
 public:
  SizeDoubt(const Dataset& data, const SizeTrend& trend);
  /// Half the width of a 90 % interval for the cost's logarithm.
  double at(const Input& input) const;

 private:
  struct Size {
    std::size_t variable;
    double doubt_per_log;
  };
  std::vector<Size> sizes_;
  std::vector<std::vector<double>> measured_logs_;
};

}  // namespace ocltune
