#pragma once

#include <cstdint>
#include <vector>

#include "ocltune/models/feature_matrix.hpp"

namespace ocltune {

/// One layer of a neural network. Each layer but the last is followed by a smoothed rectifier.
struct DenseLayer {
  /// For each input in turn, a weight for each output.
  std::vector<float> weights;
  std::vector<float> biases;
};

/// The last layer has one output.
using Network = std::vector<DenseLayer>;

/// Learns the first `count` targets, with little regard for a few wild ones. Given thousands of
/// rows, it follows sums, products and bottlenecks of many variables better than trees do.
Network train_network(const FeatureMatrix& rows, const std::vector<double>& targets,
                      std::size_t count, std::uint64_t seed);

std::vector<double> network_predictions(const Network& network, const FeatureMatrix& rows);

/// Whether each layer takes what the one before it gives.
bool fits_together(const Network& network, std::size_t inputs);

}  // namespace ocltune
