#include "ocltune/base/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

/// How many values to drop from each end of `count` sorted ones, so that the rest still
/// covers the true median 95 times in 100 (the sign test).
std::size_t trimmed_for_interval(std::size_t count) {
  const auto n = static_cast<double>(count);
  double probability = std::exp2(-n);
  double tail = probability;
  std::size_t trimmed = 0;
  while (true) {
    probability *= (n - static_cast<double>(trimmed)) / static_cast<double>(trimmed + 1);
    tail += probability;
    if (tail > 0.025 || 2 * trimmed + 3 > count) return trimmed;
    ++trimmed;
  }
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double lead(double score, double other) {
  if (score == other) return 1;
  if (score > 0 && other > 0) return other / score;
  if (score < 0 && other < 0) return score / other;
  // Across zero a ratio means nothing; only the order counts.
  return score < other ? 2 : 0.5;
}

Speedup paired_lead(const std::vector<double>& scores, const std::vector<double>& others) {
  std::vector<double> leads;
  for (std::size_t round = 0; round < std::min(scores.size(), others.size()); ++round) {
    leads.push_back(lead(scores[round], others[round]));
  }
  std::ranges::sort(leads);
  const std::size_t trimmed = trimmed_for_interval(leads.size());
  return {median(leads), leads[trimmed], leads[leads.size() - 1 - trimmed]};
}

}  // namespace ocltune
