#pragma once

#include "ocltune/search/surrogate.hpp"

namespace ocltune {

/// Up to `count` of the candidates, the most promising first. Each pick, and each point in flight,
/// lowers the variance of the candidates like it as if it had been measured, so that a batch does
/// not ask one question twice.
std::vector<Point> pick_batch(const Surrogate& surrogate, std::vector<Candidate> candidates,
                              const std::vector<Point>& in_flight, std::size_t count);

}  // namespace ocltune
