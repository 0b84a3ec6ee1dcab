#include "ocltune/search/batch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {

Shortlist::Shortlist(const Surrogate& surrogate, std::vector<Candidate> candidates,
                     const std::vector<Point>& in_flight)
    : candidates_(std::move(candidates)),
      noise_variance_(surrogate.noise_variance()),
      size_(candidates_.size() + in_flight.size()) {
  std::vector<Point> points;
  for (const Candidate& candidate : candidates_) points.push_back(candidate.point);
  points.insert(points.end(), in_flight.begin(), in_flight.end());
  covariance_ = surrogate.covariance(points);
  for (std::size_t index = candidates_.size(); index < size_; ++index) assume_measured(index);
}

void Shortlist::assume_measured(std::size_t index) {
  std::vector<double> column(&covariance_[index * size_], &covariance_[index * size_] + size_);
  for (const std::vector<double>& earlier : factor_) {
    for (std::size_t row = 0; row < size_; ++row) column[row] -= earlier[row] * earlier[index];
  }
  const double deviation = std::sqrt(std::max(column[index], 0.0) + noise_variance_);
  for (double& entry : column) entry /= deviation;
  for (std::size_t row = 0; row < candidates_.size(); ++row) {
    candidates_[row].variance -= column[row] * column[row];
  }
  factor_.push_back(std::move(column));
}

std::vector<Point> pick_batch(const Surrogate& surrogate, std::vector<Candidate> candidates,
                              const std::vector<Point>& in_flight, std::size_t count) {
  std::vector<std::size_t> left(candidates.size());
  std::iota(left.begin(), left.end(), 0);
  Shortlist shortlist(surrogate, std::move(candidates), in_flight);
  std::vector<Point> picks;
  while (picks.size() < count && !left.empty()) {
    const auto best = std::ranges::max_element(
        left, {}, [&](std::size_t index) { return shortlist.candidates()[index].score(); });
    picks.push_back(shortlist.candidates()[*best].point);
    shortlist.assume_measured(*best);
    left.erase(best);
  }
  return picks;
}

}  // namespace ocltune
