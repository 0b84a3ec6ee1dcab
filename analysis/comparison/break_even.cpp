#include "ocltune/analysis/comparison/break_even.hpp"

#include <cmath>

namespace ocltune {
namespace {

struct Sample {
  double size;
  double log_speedup;

  bool is_faster() const { return log_speedup > 0; }
};

/// Times follow powers of the size, which are straight lines on logarithmic axes.
double crossing(const Sample& before, const Sample& after) {
  const double part = before.log_speedup / (before.log_speedup - after.log_speedup);
  if (before.size == 0) return part * after.size;
  return before.size * std::pow(after.size / before.size, part);
}

}  // namespace

std::optional<BreakEven> find_break_even(const std::vector<Comparison>& sweep,
                                         const std::string& size_name, std::size_t device_index,
                                         Timing timing) {
  std::vector<Sample> samples;
  for (const Comparison& comparison : sweep) {
    for (std::size_t index = 0; index < comparison.rows.size(); ++index) {
      const ComparisonRow& row = comparison.rows[index];
      if (!row.device || row.device->index != device_index || index == comparison.baseline) {
        continue;
      }
      if (const std::optional<Speedup>& speedup = (row.*timing).speedup) {
        samples.push_back({comparison.sizes.at(size_name).number(), std::log(speedup->value)});
      }
    }
  }
  if (samples.size() < 2) return std::nullopt;
  BreakEven found{.ends_faster = samples.back().is_faster()};
  for (std::size_t index = 1; index < samples.size(); ++index) {
    if (samples[index - 1].is_faster() == samples[index].is_faster()) continue;
    found.size = crossing(samples[index - 1], samples[index]);
    ++found.crossings;
  }
  return found;
}

}  // namespace ocltune
