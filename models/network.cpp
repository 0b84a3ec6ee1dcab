#include "ocltune/models/network.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace ocltune {
namespace {

using Eigen::Index;
using Eigen::MatrixXf;
using Eigen::VectorXf;

constexpr Index hidden_width = 64;
constexpr int hidden_layers = 3;
constexpr Index batch_rows = 128;
constexpr double top_rate = 0.01;
constexpr float smoothness = 0.2F;
/// In standard deviations of the targets.
constexpr float usual_error = 0.03F;

struct Layer {
  MatrixXf weights;
  VectorXf biases;
};

/// A column for each row. The first of `values` is the input, and the last becomes the output.
void run_forward(const std::vector<Layer>& layers, std::vector<MatrixXf>& values) {
  values.resize(layers.size() + 1);
  for (std::size_t index = 0; index < layers.size(); ++index) {
    MatrixXf& out = values[index + 1];
    out.noalias() = layers[index].weights * values[index];
    out.colwise() += layers[index].biases;
    if (index + 1 == layers.size()) break;
    out = (out.array() + (out.array().square() + smoothness).sqrt()) / 2;
  }
}

/// Adam's running means of one parameter's gradient and of its square.
class Moments {
 public:
  template <typename Parameter>
  void descend(Parameter& parameter, const MatrixXf& gradient, float rate) {
    if (first_.size() == 0) {
      first_ = gradient.array();
      second_ = gradient.array().square();
    }
    first_ += 0.1F * (gradient.array() - first_);
    // The floor keeps the squares of vanishing gradients from becoming slow subnormal numbers.
    second_ += 0.01F * (gradient.array().square() + 1e-14F - second_);
    parameter.array() -= rate * first_ / (second_ + 1e-14F).sqrt();
  }

 private:
  Eigen::ArrayXXf first_;
  Eigen::ArrayXXf second_;
};

std::vector<Layer> random_layers(Index inputs, std::mt19937_64& random) {
  std::vector<Layer> layers;
  for (int index = 0; index <= hidden_layers; ++index) {
    const Index outputs = index == hidden_layers ? 1 : hidden_width;
    std::normal_distribution<float> normal(0, 1 / std::sqrt(static_cast<float>(inputs)));
    layers.push_back({MatrixXf::NullaryExpr(outputs, inputs, [&] { return normal(random); }),
                      VectorXf::Zero(outputs)});
    inputs = outputs;
  }
  return layers;
}

/// `inputs` and `targets` are standardised.
std::vector<Layer> train(const MatrixXf& inputs, const VectorXf& targets, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::vector<Layer> layers = random_layers(inputs.rows(), random);
  std::vector<Moments> moments(2 * layers.size());
  std::vector<MatrixXf> values{MatrixXf(inputs.rows(), batch_rows)};
  MatrixXf wanted(1, batch_rows);
  MatrixXf gradient;
  std::uniform_int_distribution<Index> any_row(0, inputs.cols() - 1);
  const Index steps = std::clamp<Index>(inputs.cols() / 2, 4000, 20'000);
  // The fewer the rows, the more the weights must be held back from learning them by heart.
  const float decay = 800 / static_cast<float>(inputs.cols());
  for (Index step = 0; step < steps; ++step) {
    for (Index place = 0; place < batch_rows; ++place) {
      const Index row = any_row(random);
      values[0].col(place) = inputs.col(row);
      wanted(place) = targets[row];
    }
    run_forward(layers, values);
    const double progress = static_cast<double>(step + 1) / static_cast<double>(steps);
    const auto rate = static_cast<float>(top_rate * std::min(20 * progress, 1 - progress));
    // Huber's loss: beyond a usual error, a row pulls no harder.
    MatrixXf slopes = (values.back() - wanted).cwiseMin(usual_error).cwiseMax(-usual_error);
    for (std::size_t index = layers.size(); index-- > 0;) {
      Layer& layer = layers[index];
      gradient.noalias() = slopes * values[index].transpose();
      moments[2 * index].descend(layer.biases, slopes.rowwise().sum(), rate);
      if (index > 0) {
        // This is the rectifier's derivative, in terms of its output.
        const auto squares = values[index].array().square();
        slopes =
            (layer.weights.transpose() * slopes).array() * squares / (squares + smoothness / 4);
      }
      layer.weights *= 1 - rate * decay;
      moments[2 * index + 1].descend(layer.weights, gradient, rate);
    }
  }
  return layers;
}

auto as_columns(const FeatureMatrix& rows) {
  return MatrixXf::Map(rows.data(), static_cast<Index>(rows.width()),
                       static_cast<Index>(rows.size()));
}

}  // namespace

Network train_network(const FeatureMatrix& rows, const std::vector<double>& targets,
                      std::size_t count, std::uint64_t seed) {
  MatrixXf inputs = as_columns(rows).leftCols(static_cast<Index>(count));
  const VectorXf centres = inputs.rowwise().mean();
  inputs.colwise() -= centres;
  const VectorXf scales = (inputs.array().square().rowwise().mean() + 1e-6F).rsqrt();
  inputs = scales.asDiagonal() * inputs;
  VectorXf wanted = Eigen::VectorXd::Map(targets.data(), inputs.cols()).cast<float>();
  const float mean = wanted.mean();
  wanted.array() -= mean;
  const float deviation = std::sqrt(wanted.array().square().mean() + 1e-12F);
  std::vector<Layer> layers = train(inputs, wanted / deviation, seed);

  // The first and last layers take over the standardising.
  layers.front().weights *= scales.asDiagonal();
  layers.front().biases -= layers.front().weights * centres;
  layers.back().weights *= deviation;
  layers.back().biases = layers.back().biases.array() * deviation + mean;
  Network network;
  for (const auto& [weights, biases] : layers) {
    network.push_back({{weights.data(), weights.data() + weights.size()},
                       {biases.data(), biases.data() + biases.size()}});
  }
  return network;
}

std::vector<double> network_predictions(const Network& network, const FeatureMatrix& rows) {
  std::vector<Layer> layers;
  for (const auto& [weights, biases] : network) {
    const Index outputs = std::ssize(biases);
    layers.push_back({MatrixXf::Map(weights.data(), outputs, std::ssize(weights) / outputs),
                      VectorXf::Map(biases.data(), outputs)});
  }
  std::vector<MatrixXf> values{as_columns(rows)};
  run_forward(layers, values);
  return {values.back().data(), values.back().data() + values.back().size()};
}

bool fits_together(const Network& network, std::size_t inputs) {
  for (const auto& [weights, biases] : network) {
    if (biases.empty() || weights.size() != inputs * biases.size()) return false;
    inputs = biases.size();
  }
  return network.empty() || inputs == 1;
}

}  // namespace ocltune
