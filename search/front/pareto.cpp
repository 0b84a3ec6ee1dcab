#include "ocltune/search/front/pareto.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace ocltune {

std::vector<std::size_t> pareto_front(const ScoreRows& rows) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::size_t left, std::size_t right) { return rows[left] < rows[right]; });
  std::vector<std::size_t> front;
  for (const std::size_t index : order) {
    const auto covers_it = [&](std::size_t member) {
      return std::ranges::equal(rows[member], rows[index], std::less_equal());
    };
    if (std::none_of(front.rbegin(), front.rend(), covers_it)) front.push_back(index);
  }
  return front;
}

std::size_t knee_of(const ScoreRows& front) {
  std::vector<double> distances(front.size());
  for (std::size_t objective = 0; objective < front.front().size(); ++objective) {
    std::vector<double> values;
    for (const std::vector<double>& row : front) values.push_back(row[objective]);
    // By ratios, a long tail of slow members does not draw the knee towards it.
    if (std::ranges::min(values) > 0) {
      for (double& value : values) value = std::log(value);
    }
    const auto [best, worst] = std::ranges::minmax(values);
    for (std::size_t index = 0; index < front.size() && worst > best; ++index) {
      const double share = (values[index] - best) / (worst - best);
      distances[index] += share * share;
    }
  }
  return static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin());
}

double hypervolume(ScoreRows gains) {
  if (gains.empty()) return 0;
  std::ranges::sort(gains, std::greater(), [](const auto& row) { return row.back(); });
  if (gains.front().size() == 1) return gains.front().back();
  // Slices along the last objective, each with the rows that reach it.
  double volume = 0;
  ScoreRows slice;
  for (std::size_t index = 0; index < gains.size(); ++index) {
    const std::vector<double> rest(gains[index].begin(), gains[index].end() - 1);
    std::erase_if(slice, [&](const std::vector<double>& row) {
      return std::ranges::equal(row, rest, std::less_equal());
    });
    slice.push_back(rest);
    const double next = index + 1 < gains.size() ? gains[index + 1].back() : 0;
    if (gains[index].back() > next) volume += (gains[index].back() - next) * hypervolume(slice);
  }
  return volume;
}

}  // namespace ocltune
