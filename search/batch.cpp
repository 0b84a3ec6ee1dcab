#include "ocltune/search/batch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {

std::vector<Point> pick_batch(const Surrogate& surrogate, std::vector<Candidate> candidates,
                              const std::vector<Point>& in_flight, std::size_t count) {
  std::vector<Point> points;
  for (const Candidate& candidate : candidates) points.push_back(candidate.point);
  points.insert(points.end(), in_flight.begin(), in_flight.end());
  const std::size_t size = points.size();
  const std::vector<float> covariance = surrogate.covariance(points);

  // The columns of a Cholesky factorisation whose pivots are the picks.
  std::vector<std::vector<double>> factor;
  const auto assume_measured = [&](std::size_t pivot) {
    std::vector<double> column(&covariance[pivot * size], &covariance[pivot * size] + size);
    for (const std::vector<double>& earlier : factor) {
      for (std::size_t row = 0; row < size; ++row) column[row] -= earlier[row] * earlier[pivot];
    }
    const double deviation = std::sqrt(std::max(column[pivot], 0.0) + surrogate.noise_variance());
    for (double& entry : column) entry /= deviation;
    for (std::size_t row = 0; row < candidates.size(); ++row) {
      candidates[row].variance -= column[row] * column[row];
    }
    factor.push_back(std::move(column));
  };
  for (std::size_t index = candidates.size(); index < size; ++index) assume_measured(index);

  std::vector<std::size_t> left(candidates.size());
  std::iota(left.begin(), left.end(), 0);
  std::vector<Point> picks;
  while (picks.size() < count && !left.empty()) {
    const auto best = std::ranges::max_element(
        left, {}, [&](std::size_t index) { return candidates[index].score(); });
    picks.push_back(points[*best]);
    assume_measured(*best);
    left.erase(best);
  }
  return picks;
}

}  // namespace ocltune
