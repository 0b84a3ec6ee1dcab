#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ocltune/models/feature_matrix.hpp"

namespace ocltune {

/// A regression tree in preorder: a split's left child follows it.
struct Tree {
  struct Node {
    /// Negative for a leaf.
    std::int32_t feature = -1;
    /// A leaf's prediction, or the threshold that rows on the left stay below.
    float value = 0;
    std::uint32_t right = 0;
  };
  std::vector<Node> nodes;

  float predict(std::span<const float> row) const {
    const Node* node = nodes.data();
    while (node->feature >= 0) {
      node = row[node->feature] < node->value ? node + 1 : nodes.data() + node->right;
    }
    return node->value;
  }
};

/// For each row, the sum of the trees' predictions.
std::vector<double> summed_predictions(const std::vector<Tree>& trees, const FeatureMatrix& rows);

/// Each tree of a forest leaves out one of this many shares of the rows, so that it can test them.
constexpr std::size_t forest_folds = 12;
inline bool is_left_out(std::size_t row, std::size_t tree) {
  return row % forest_folds == tree % forest_folds;
}

/// Extremely randomised trees, grown until each leaf has one target. Needs at least two rows.
/// Half of the splits consider the last feature, which may hold another model's prediction.
std::vector<Tree> grow_forest(const FeatureMatrix& rows, const std::vector<double>& targets,
                              std::size_t count, std::uint64_t seed);

}  // namespace ocltune
