#include "ocltune/search/merit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

bool is_measured(const Observation& trial) {
  return trial.status == Status::ok && std::isfinite(trial.value);
}

bool is_slow(const Observation& trial) {
  return trial.status == Status::too_slow || trial.status == Status::timeout;
}

}  // namespace

bool is_better(const Observation& left, const Observation& right) {
  return is_measured(left) && (!is_measured(right) || left.value < right.value);
}

std::vector<Observation> telling_trials(const std::vector<Observation>& trials, std::size_t limit) {
  std::vector<const Observation*> order;
  for (const Observation& trial : trials) order.push_back(&trial);
  std::ranges::stable_sort(order, [](auto* left, auto* right) { return is_better(*left, *right); });
  const std::size_t count = std::min(limit, order.size());
  const std::size_t best = count / 2;
  std::vector<Observation> chosen;
  for (std::size_t index = 0; index < count; ++index) {
    const std::size_t spread = best + (index - best) * (order.size() - best) / (count - best);
    chosen.push_back(*order[index < best ? index : spread]);
  }
  return chosen;
}

std::vector<double> merits(const std::vector<Observation>& trials) {
  const auto measured = static_cast<std::size_t>(std::ranges::count_if(trials, is_measured));
  if (measured == 0) return std::vector<double>(trials.size());
  const double best = trials.front().value;
  const double median = trials[measured / 2].value;
  const double worst = trials[measured - 1].value;
  double scale = best > 0 ? best : (median > best ? median : worst) - best;
  if (scale <= 0) scale = 1;
  std::vector<double> result;
  for (const Observation& trial : trials) {
    double value = is_measured(trial) ? trial.value : median;
    if (is_slow(trial)) value = trial.value > median ? trial.value : worst;
    result.push_back(scale / (value - best + scale));
  }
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
