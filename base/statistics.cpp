#include "ocltune/base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

/// How many values to drop from each end of `count` sorted ones, so that the rest still
/// covers the true median (the sign test).
std::size_t trimmed_for_interval(std::size_t count, double risk) {
  const auto n = static_cast<double>(count);
  double probability = std::exp2(-n);
  double tail = probability;
  std::size_t trimmed = 0;
  while (true) {
    probability *= (n - static_cast<double>(trimmed)) / static_cast<double>(trimmed + 1);
    tail += probability;
    if (tail > risk || 2 * trimmed + 3 > count) return trimmed;
    ++trimmed;
  }
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);
}

bool has_ratio(double score, double other) {
  return score / other > 0 && std::isfinite(score / other) && std::isfinite(other / score);
}

double lead(double score, double other) {
  if (score == other) return 1;
  if (has_ratio(score, other)) return score > 0 ? other / score : score / other;
  return score < other ? 2 : 0.5;
}

Speedup paired_lead(const std::vector<double>& scores, const std::vector<double>& others,
                    double risk) {
  std::vector<double> leads;
  for (std::size_t round = 0; round < std::min(scores.size(), others.size()); ++round) {
    leads.push_back(lead(scores[round], others[round]));
  }
  std::ranges::sort(leads);
  const std::size_t trimmed = trimmed_for_interval(leads.size(), risk);
  return {median(leads), leads[trimmed], leads[leads.size() - 1 - trimmed]};
}

}  // namespace ocltune
