#pragma once

#include "ocltune/search/surrogate.hpp"

namespace ocltune {

/// Candidates for one batch. Each pick, and each point in flight, lowers the variance of the
/// candidates like it as if it had been measured, so that a batch does not ask one question twice.
class Shortlist {
 public:
  Shortlist(const Surrogate& surrogate, std::vector<Candidate> candidates,
            const std::vector<Point>& in_flight);

  const std::vector<Candidate>& candidates() const { return candidates_; }
  void assume_measured(std::size_t index);

 private:
  std::vector<Candidate> candidates_;
  double noise_variance_;
  /// The candidates, and then the points in flight.
  std::size_t size_;
  std::vector<float> covariance_;
  /// The columns of a Cholesky factorisation whose pivots are the picks.
  std::vector<std::vector<double>> factor_;
};

/// Up to `count` of the candidates, the most promising first.
std::vector<Point> pick_batch(const Surrogate& surrogate, std::vector<Candidate> candidates,
                              const std::vector<Point>& in_flight, std::size_t count);

}  // namespace ocltune
