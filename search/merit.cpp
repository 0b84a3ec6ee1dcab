#include "ocltune/search/merit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {

bool is_measured(const Observation& trial) {
  return trial.status == Status::ok && std::isfinite(trial.value);
}

bool is_cut_short(const Observation& trial) {
  return trial.status == Status::too_slow || trial.status == Status::timeout;
}

std::vector<Observation> telling_trials(const std::vector<Observation>& trials, std::size_t limit) {
  std::vector<std::pair<double, std::size_t>> order;
  order.reserve(trials.size());
  for (const Observation& trial : trials) {
    order.emplace_back(is_measured(trial) ? trial.value : HUGE_VAL, order.size());
  }
  std::ranges::sort(order);
  const std::size_t best = limit * 3 / 8;
  const std::size_t latest = limit / 4;
  const std::size_t stride =
      trials.size() <= limit ? 1 : (trials.size() - best) / (limit - best - latest) + 1;
  const auto is_latest = [&](std::size_t index) { return index + latest >= trials.size(); };
  std::vector<Observation> chosen;
  for (std::size_t rank = 0, passed = 0; rank < order.size(); ++rank) {
    const std::size_t index = order[rank].second;
    if (rank < best || is_latest(index) || ++passed % stride == 0) chosen.push_back(trials[index]);
  }
  return chosen;
}

std::vector<double> merits(const std::vector<Observation>& trials, double breadth) {
  const auto measured = static_cast<std::size_t>(std::ranges::count_if(trials, is_measured));
  std::vector<double> result(trials.size());
  if (measured == 0) return result;
  const double best = trials.front().value;
  // Like 1 / time, but the same for any unit and origin, as an objective may be negative.
  const auto slower = std::find_if(trials.begin() + measured / 2, trials.begin() + measured,
                                   [&](const Observation& trial) { return trial.value > best; });
  const double scale = slower == trials.begin() + measured ? 1 : breadth * (slower->value - best);
  const auto merit = [&](const Observation& trial) { return scale / (trial.value - best + scale); };
  // The cap keeps a failure below the successes where those are all alike.
  const double failure = std::min(merit(trials[measured * 9 / 10]), 0.5);
  std::ranges::transform(trials, result.begin(), [&](const Observation& trial) {
    if (is_measured(trial)) return merit(trial);
    return is_cut_short(trial) && trial.value > best ? std::min(merit(trial), failure) : failure;
  });
  return standardised(std::move(result));
}

std::vector<double> standardised(std::vector<double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  for (double& value : values) value -= mean;
  const double deviation =
      std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count);
  for (double& value : values) value = deviation > 1e-12 ? value / deviation : 0;
  return values;
}

}  // namespace ocltune
