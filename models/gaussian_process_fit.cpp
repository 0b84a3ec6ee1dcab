#include <lbfgs.h>

#include <cmath>
#include <limits>

#include "ocltune/models/covariance.hpp"
#include "ocltune/models/gaussian_process.hpp"

namespace ocltune {
namespace {

using Eigen::Index;
using Eigen::VectorXd;

// Below this share of the signal, noise would drown in single-precision rounding.
constexpr double least_noise_share = 2e-5;

// The optimiser sees logarithms: of each term's weights and variance, and then of the noise above
// its floor.
VectorXd to_logarithms(const Hyperparameters& values) {
  std::vector<double> all = values.weights;
  all.push_back(values.signal_variance);
  all.insert(all.end(), values.broad_weights.begin(), values.broad_weights.end());
  if (!values.broad_weights.empty()) all.push_back(values.broad_variance);
  all.push_back(values.noise_variance -
                least_noise_share * (values.signal_variance + values.broad_variance));
  return VectorXd::Map(all.data(), std::ssize(all)).cwiseMax(1e-9).array().log();
}

Hyperparameters from_logarithms(const VectorXd& logarithms, Index count) {
  const VectorXd values = logarithms.cwiseMin(20).array().exp();
  Hyperparameters result{{values.data(), values.data() + count}, values[count]};
  if (values.size() > count + 2) {
    result.broad_weights.assign(values.data() + count + 1, values.data() + 2 * count + 1);
    result.broad_variance = values[2 * count + 1];
  }
  result.noise_variance = values[values.size() - 1] +
                          least_noise_share * (result.signal_variance + result.broad_variance);
  return result;
}

// The upper triangle of factor^T * factor, skipping the zeros of the lower triangular factor.
Eigen::MatrixXd upper_gram(const Eigen::MatrixXd& factor) {
  constexpr Index panel = 32;
  const Index size = factor.rows();
  Eigen::MatrixXd gram = Eigen::MatrixXd::Zero(size, size);
  for (Index first = 0; first < size; first += panel) {
    const Index width = std::min(panel, size - first);
    const auto below = factor.bottomRows(size - first);
    gram.block(0, first, first + width, width).noalias() =
        below.leftCols(first + width).transpose() * below.middleCols(first, width);
  }
  return gram;
}

/// The negative logarithm of the hyperparameters' posterior.
struct Objective {
  const TrainingSet& data;
  Eigen::MatrixXf padded;
  Eigen::MatrixXd trends;
  VectorXd centre;
  double prior_precision;
  VectorXd best;
  int evaluations_left;
  double best_loss = std::numeric_limits<double>::infinity();

  double evaluate(const VectorXd& logarithms, Eigen::Ref<VectorXd> gradient) {
    const auto count = static_cast<Index>(data.rows.size());
    const Hyperparameters values = from_logarithms(logarithms, padded.cols());
    const Covariance covariance(data.features, values);
    const Covariance::Training matrices = covariance.among(padded, data.rows, trends);
    const Eigen::MatrixXd inverse = inverse_cholesky_factor(matrices.with_noise);
    const VectorXd whitened =
        inverse * (VectorXd::Map(data.targets.data(), count) -
                   covariance.expected_trend(padded).head(count).cast<double>());
    const VectorXd coefficients = inverse.transpose() * whitened;

    // The loss changes by half the sum, over all pairs, of sensitivity * change in covariance.
    const Eigen::MatrixXd sensitivity =
        upper_gram(inverse) - coefficients.lazyProduct(coefficients.transpose());
    Eigen::MatrixXf factors = Eigen::MatrixXf::Zero(padded.rows(), count);
    const double half_trace = sensitivity.trace() / 2;
    const VectorXd plain = logarithms.cwiseMin(20).array().exp();
    const Index weights = padded.cols();
    for (std::size_t term = 0; term < matrices.signals.size(); ++term) {
      const Index first = static_cast<Index>(term) * (weights + 1);
      factors.topRows(count) = sensitivity.cast<float>().cwiseProduct(matrices.derivatives[term]);
      gradient.segment(first, weights) = covariance.summed_differences(padded, factors)
                                             .cwiseProduct(plain.segment(first, weights));
      gradient[first + weights] =
          sensitivity.cwiseProduct(matrices.signals[term].cast<double>()).sum() -
          half_trace * plain[first + weights] * (1 - least_noise_share);
    }
    gradient.tail(1) = half_trace * plain.tail(1);
    gradient += prior_precision * (logarithms - centre);

    const double loss = whitened.squaredNorm() / 2 - inverse.diagonal().array().log().sum() +
                        prior_precision * (logarithms - centre).squaredNorm() / 2;
    if (loss < best_loss) {
      best_loss = loss;
      best = logarithms;
    }
    return loss;
  }
};

double evaluate(void* instance, const double* position, double* gradient, int size, double) {
  auto& objective = *static_cast<Objective*>(instance);
  auto slope = VectorXd::Map(gradient, size);
  if (objective.evaluations_left-- > 0) {
    return objective.evaluate(VectorXd::Map(position, size), slope);
  }
  slope.setZero();
  return objective.best_loss;
}

}  // namespace

Hyperparameters prior_hyperparameters(const std::vector<Feature>& features, bool broad) {
  Hyperparameters prior;
  for (const Feature& feature : features) prior.weights.push_back(feature.weight);
  if (broad) {
    for (const Feature& feature : features) prior.broad_weights.push_back(feature.weight / 10);
    prior.signal_variance = prior.broad_variance = 0.5;
    prior.noise_variance = 0.005;
  }
  return prior;
}

Hyperparameters fit_hyperparameters(const TrainingSet& data, const Hyperparameters& start,
                                    int steps, double prior_spread) {
  if (steps <= 0 || data.rows.size() < 2) return start;
  const bool broad = !start.broad_weights.empty();
  Objective objective{.data = data,
                      .padded = Covariance::padded(data.rows, 0, data.rows.size()),
                      .trends = Covariance(data.features, start).of_trends(data.rows),
                      .centre = to_logarithms(prior_hyperparameters(data.features, broad)),
                      .prior_precision = 1 / (prior_spread * prior_spread),
                      .best = to_logarithms(start),
                      .evaluations_left = steps + steps / 4 + 3};
  const auto size = static_cast<int>(objective.best.size());
  const std::unique_ptr<double, void (*)(double*)> position(lbfgs_malloc(size), lbfgs_free);
  VectorXd::Map(position.get(), size) = objective.best;
  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.max_iterations = steps;
  settings.epsilon = 1e-3;
  settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
  // However it stops, the best position seen is the answer.
  lbfgs(size, position.get(), nullptr, evaluate, nullptr, &objective, &settings);
  return from_logarithms(objective.best, objective.padded.cols());
}

}  // namespace ocltune
