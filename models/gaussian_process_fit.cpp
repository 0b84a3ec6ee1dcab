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

// The optimiser sees logarithms: of the weights, of the signal, and of the noise above its floor.
VectorXd to_logarithms(const Hyperparameters& values) {
  const auto count = static_cast<Index>(values.weights.size());
  const double noise = values.noise_variance - least_noise_share * values.signal_variance;
  VectorXd result(count + 2);
  result << VectorXd::Map(values.weights.data(), count), values.signal_variance, noise;
  return result.cwiseMax(1e-9).array().log();
}

Hyperparameters from_logarithms(const VectorXd& logarithms) {
  const VectorXd values = logarithms.cwiseMin(20).array().exp();
  const Index count = values.size() - 2;
  return {{values.data(), values.data() + count},
          values[count],
          values[count + 1] + least_noise_share * values[count]};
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
    const Hyperparameters values = from_logarithms(logarithms);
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
    factors.topRows(count) = sensitivity.cast<float>().cwiseProduct(matrices.derivative);
    const Index weights = logarithms.size() - 2;
    const double half_trace = sensitivity.trace() / 2;
    gradient.head(weights) = covariance.summed_differences(padded, factors)
                                 .cwiseProduct(VectorXd::Map(values.weights.data(), weights));
    gradient[weights] = sensitivity.cwiseProduct(matrices.signal.cast<double>()).sum() -
                        half_trace * values.signal_variance * (1 - least_noise_share);
    gradient[weights + 1] = half_trace * std::exp(logarithms[weights + 1]);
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

Hyperparameters prior_hyperparameters(const std::vector<Feature>& features) {
  Hyperparameters prior;
  for (const Feature& feature : features) prior.weights.push_back(feature.weight);
  return prior;
}

Hyperparameters fit_hyperparameters(const TrainingSet& data, const Hyperparameters& start,
                                    int steps, double prior_spread) {
  if (steps <= 0 || data.rows.size() < 2) return start;
  Objective objective{.data = data,
                      .padded = Covariance::padded(data.rows, 0, data.rows.size()),
                      .trends = Covariance(data.features, start).of_trends(data.rows),
                      .centre = to_logarithms(prior_hyperparameters(data.features)),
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
  return from_logarithms(objective.best);
}

}  // namespace ocltune
