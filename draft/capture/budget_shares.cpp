#include "ocltune/draft/capture/budget_shares.hpp"

#include <cmath>

namespace ocltune::capture {

double first_budget_share(std::span<const double> times_ms, double budget, double least) {
  const double first = std::sqrt(times_ms.front());
  double sum = first;
  for (const double time_ms : times_ms.subspan(1)) {
    const double weight = std::sqrt(time_ms);
    if (budget * weight / (sum + weight) < least) break;
    sum += weight;
  }
  return budget * first / sum;
}

}  // namespace ocltune::capture
