#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// How often each value of a parameter has been tried, alone and with each of another.
class PairCounts {
 public:
  void add(const Point& point) {
    for_each_pair(point, [&](std::uint64_t pair) { counts_[pair] += 1; });
  }

  /// 1 for a point whose values are all new, and towards 0 as their pairs are tried.
  double novelty(const Point& point) const {
    double sum = 0;
    double pairs = 0;
    for_each_pair(point, [&](std::uint64_t pair) {
      const auto found = counts_.find(pair);
      sum += found == counts_.end() ? 1 : 1 / ((1 + found->second) * (1 + found->second));
      pairs += 1;
    });
    return sum / std::max(pairs, 1.0);
  }

 private:
  /// Calls `visit` with a key for each pair of the point's values, and for each value alone.
  template <typename Visit>
  static void for_each_pair(const Point& point, Visit visit) {
    for (std::uint64_t first = 0; first < point.size(); ++first) {
      for (std::uint64_t second = 0; second <= first; ++second) {
        visit(first << 48U | second << 32U | std::uint64_t{point[first]} << 16U | point[second]);
      }
    }
  }

  std::unordered_map<std::uint64_t, double> counts_;
};

}  // namespace ocltune
