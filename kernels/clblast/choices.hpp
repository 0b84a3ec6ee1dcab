#pragma once

#include "ocltune/kernels/clblast/routine.hpp"

namespace ocltune::blas {

/// A value for every parameter, and its time on each shape.
struct Timed {
  Config config;
  std::vector<double> times_ms;
};

/// `into`, with the values that `from` has for one kernel.
Config with_set_of(const Kernel& kernel, const Config& from, Config into);

/// Each pair of sets with each threshold at which a shape changes sides, and with the shipped one.
/// The sets were each timed on every shape, and the shipped ones come first, as in the result.
std::vector<Timed> pair_at_thresholds(const Routine& routine, const Config& shipped,
                                      const std::vector<Timed>& above,
                                      const std::vector<Timed>& below,
                                      const std::vector<Call>& shapes);

/// The choices that beat the first and are on no shape slower than it, the fastest first, by the
/// shapes' weights.
std::vector<Timed> improvements(const std::vector<Timed>& choices,
                                const std::vector<double>& weights);

}  // namespace ocltune::blas
