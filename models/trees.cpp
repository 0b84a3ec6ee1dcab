#include "ocltune/models/trees.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace ocltune {
namespace {

constexpr std::size_t most_features_tried = 32;
/// Only targets that grow exponentially go deeper.
constexpr int most_depth = 64;
/// Of logarithms whose costs fall into two groups, 20 times apart.
constexpr double cliff_variance = 2.25;

class TreeGrower {
 public:
  TreeGrower(const FeatureMatrix& rows, const std::vector<double>& targets, std::uint64_t seed)
      : columns_(rows.width()),
        targets_(targets.begin(), targets.end()),
        order_(rows.width() - 1),
        random_(seed) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      for (std::size_t i = 0; i < rows.width(); ++i) columns_[i].push_back(rows[row][i]);
    }
    std::iota(order_.begin(), order_.end(), 0);
  }

  void grow(Tree& tree, std::span<std::uint32_t> members, int depth = 0) {
    double sum = 0;
    bool is_pure = true;
    for (const std::uint32_t row : members) {
      sum += targets_[row];
      is_pure = is_pure && targets_[row] == targets_[members[0]];
    }
    const auto mean = static_cast<float>(sum / static_cast<double>(members.size()));
    const Split split = is_pure || depth == most_depth ? Split{} : best_split(members, mean);
    const std::size_t place = tree.nodes.size();
    tree.nodes.push_back({split.feature, split.feature < 0 ? mean : split.threshold});
    if (split.feature < 0) return;
    const std::vector<float>& column = columns_[split.feature];
    const auto middle = std::partition(members.begin(), members.end(),
                                       [&](auto row) { return column[row] < split.threshold; });
    grow(tree, {members.begin(), middle}, depth + 1);
    tree.nodes[place].right = static_cast<std::uint32_t>(tree.nodes.size());
    grow(tree, {middle, members.end()}, depth + 1);
  }

 private:
  struct Split {
    std::int32_t feature = -1;
    float threshold = 0;
    float gain = -1;
  };

  Split best_split(std::span<const std::uint32_t> members, float mean) {
    // If every split could use the other model's prediction, the trees would mostly repeat it. But
    // one tree that misses a cliff can outvote the others.
    double squares = 0;
    for (const std::uint32_t row : members) squares += std::pow(targets_[row] - mean, 2);
    const bool has_cliff = squares > cliff_variance * static_cast<double>(members.size());
    Split best =
        has_cliff || random_() % 2 == 0 ? random_split(order_.size(), members, mean) : Split{};
    std::size_t left_to_try = std::min(order_.size() / 2 + 1, most_features_tried);
    for (std::size_t next = 0; next < order_.size() && left_to_try > 0; ++next) {
      std::swap(order_[next], order_[next + random_() % (order_.size() - next)]);
      const Split split = random_split(order_[next], members, mean);
      if (split.feature >= 0) --left_to_try;
      if (split.gain > best.gain) best = split;
      // Any feature that parts two rows does so equally well.
      if (members.size() == 2 && split.feature >= 0) return split;
    }
    return best;
  }

  Split random_split(std::size_t feature, std::span<const std::uint32_t> members, float mean) {
    const std::vector<float>& column = columns_[feature];
    float low = column[members[0]];
    float high = low;
    for (const std::uint32_t row : members) {
      low = std::min(low, column[row]);
      high = std::max(high, column[row]);
    }
    if (low == high) return {};
    const float threshold = high - (high - low) * static_cast<float>(random_() >> 40U) * 0x1p-24F;
    float left_sum = 0;
    float left = 0;
    for (const std::uint32_t row : members) {
      const auto is_left = static_cast<float>(column[row] < threshold);
      left += is_left;
      left_sum += is_left * (targets_[row] - mean);
    }
    const float right = static_cast<float>(members.size()) - left;
    if (left == 0 || right == 0) return {};
    return {static_cast<std::int32_t>(feature), threshold, left_sum * left_sum / (left * right)};
  }

  std::vector<std::vector<float>> columns_;
  std::vector<float> targets_;
  std::vector<std::size_t> order_;
  std::mt19937_64 random_;
};

}  // namespace

std::vector<double> summed_predictions(const std::vector<Tree>& trees, const FeatureMatrix& rows) {
  std::vector<double> sums(rows.size());
  // A tree stays in the cache while it sees a chunk of rows.
  constexpr std::size_t chunk = 512;
  for (std::size_t first = 0; first < rows.size(); first += chunk) {
    const std::size_t end = std::min(first + chunk, rows.size());
    for (const Tree& tree : trees) {
      for (std::size_t row = first; row < end; ++row) sums[row] += tree.predict(rows[row]);
    }
  }
  return sums;
}

std::vector<Tree> grow_forest(const FeatureMatrix& rows, const std::vector<double>& targets,
                              std::size_t count, std::uint64_t seed) {
  TreeGrower grower(rows, targets, seed);
  std::vector<Tree> trees(count);
  for (std::size_t tree = 0; tree < count; ++tree) {
    std::vector<std::uint32_t> members;
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      if (!is_left_out(row, tree)) members.push_back(row);
    }
    grower.grow(trees[tree], members);
  }
  return trees;
}

}  // namespace ocltune
