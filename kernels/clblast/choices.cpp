#include "ocltune/kernels/clblast/choices.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace ocltune::blas {
namespace {

/// Two timings of one kernel differ by this much, and by the jitter of a launch.
constexpr double noise_factor = 1.1;
constexpr double jitter_ms = 0.005;
/// CLBlast's own is never higher. The plan of a deployment lists the values up to it.
constexpr std::size_t highest_threshold = 4096;

std::size_t multiplications(const Call& call) { return call.m * call.n * call.k; }

/// One below each shape, halfway to the next smaller, as nothing is known of the products between.
std::vector<std::size_t> thresholds_between(const std::vector<Call>& shapes) {
  std::set<double> sides;
  for (const Call& shape : shapes)
    sides.insert(std::cbrt(static_cast<double>(multiplications(shape)) + 0.5));
  std::vector<std::size_t> thresholds;
  double smaller = sides.empty() ? 0 : *sides.begin();
  for (const double side : sides) {
    thresholds.push_back(
        std::min(static_cast<std::size_t>(std::min(std::ceil(std::sqrt(smaller * side)), side)),
                 highest_threshold));
    smaller = side;
  }
  return thresholds;
}

}  // namespace

Config with_set_of(const Kernel& kernel, const Config& from, Config into) {
  for (const Knob& knob : kernel.knobs) into[knob.name] = from.at(knob.name);
  return into;
}

std::vector<Timed> pair_at_thresholds(const Routine& routine, const Config& shipped,
                                      const std::vector<Timed>& above,
                                      const std::vector<Timed>& below,
                                      const std::vector<Call>& shapes) {
  std::vector<std::size_t> thresholds = thresholds_between(shapes);
  thresholds.insert(thresholds.begin(), size_in(shipped, threshold_name));
  std::vector<Timed> choices;
  for (const Timed& large : above) {
    for (const Timed& small : below) {
      Config config = with_set_of(routine.kernels.back(), small.config, large.config);
      for (const std::size_t threshold : thresholds) {
        config[threshold_name] = threshold;
        Timed& choice = choices.emplace_back(Timed{config});
        for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
          const bool is_small = multiplications(shapes[shape]) < threshold * threshold * threshold;
          choice.times_ms.push_back((is_small ? small : large).times_ms.at(shape));
        }
      }
    }
  }
  return choices;
}

std::vector<Timed> improvements(const std::vector<Timed>& choices,
                                const std::vector<double>& weights) {
  const std::vector<double>& shipped_ms = choices.front().times_ms;
  const double heaviest = std::ranges::max(weights);
  std::vector<std::pair<double, const Timed*>> ranking;
  for (const Timed& choice : choices) {
    double log_ratios = 0;
    bool is_slower = false;
    for (std::size_t shape = 0; shape < shipped_ms.size(); ++shape) {
      const double time_ms = choice.times_ms.at(shape);
      log_ratios += weights.at(shape) / heaviest * std::log(time_ms / shipped_ms[shape]);
      is_slower = is_slower || time_ms > noise_factor * shipped_ms[shape] + jitter_ms;
    }
    if (!is_slower && log_ratios < -std::log(noise_factor)) {
      ranking.emplace_back(log_ratios, &choice);
    }
  }
  std::ranges::sort(ranking);
  std::vector<Timed> ranked;
  for (const auto& entry : ranking) ranked.push_back(*entry.second);
  return ranked;
}

}  // namespace ocltune::blas
