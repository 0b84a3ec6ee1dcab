#include <cmath>

#include "ocltune/tuner/tuning/sweep.hpp"

namespace ocltune {

std::optional<double> mean_speedup(const SweepResult& sweep) {
  double logarithms = 0;
  double weights = 0;
  for (const SweptShape& swept : sweep.shapes) {
    if (!swept.best || !swept.best->speedup) return std::nullopt;
    logarithms += swept.shape.weight * std::log(swept.best->speedup->value);
    weights += swept.shape.weight;
  }
  return std::exp(logarithms / weights);
}

}  // namespace ocltune
