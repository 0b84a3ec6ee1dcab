#include "ocltune/models/gaussian_process.hpp"

#include "ocltune/models/covariance.hpp"

namespace ocltune {

using Eigen::Index;

struct GaussianProcess::State {
  Covariance covariance;
  FeatureMatrix rows;
  std::vector<double> targets;
  double noise_variance;
  /// The transposed inverse of the training covariance's Cholesky factor.
  Eigen::MatrixXf whitening;
  Eigen::VectorXf coefficients;

  std::vector<Prediction> predict(const FeatureMatrix& queries, bool with_variance) const {
    // A chunk's covariances stay in the cache.
    constexpr Index chunk = 256;
    std::vector<Prediction> predictions;
    predictions.reserve(queries.size());
    const auto total = static_cast<Index>(queries.size());
    for (Index first = 0; first < total; first += chunk) {
      const Index count = std::min(chunk, total - first);
      const Eigen::MatrixXf padded = Covariance::padded(queries, first, count);
      const Eigen::MatrixXf cross = covariance.between(padded, rows);
      const Eigen::VectorXf means = covariance.expected_trend(padded) + cross * coefficients;
      Eigen::VectorXf variances = covariance.variances(padded);
      if (with_variance) {
        const Eigen::MatrixXf explained = whiten(cross);
        for (const auto& column : explained.colwise()) variances -= column.cwiseAbs2();
      }
      for (Index row = 0; row < count; ++row) {
        predictions.push_back({means[row], std::max(variances[row], 0.0F)});
      }
    }
    return predictions;
  }

  Eigen::MatrixXf whiten(const Eigen::MatrixXf& cross) const {
    if (cross.size() == 0) return cross;
    return cross * whitening.triangularView<Eigen::Upper>();
  }
};

GaussianProcess::GaussianProcess(const TrainingSet& data, const Hyperparameters& hyperparameters) {
  const Covariance covariance(data.features, hyperparameters);
  const auto count = static_cast<Index>(data.rows.size());
  const Eigen::MatrixXf padded = Covariance::padded(data.rows, 0, count);
  const Eigen::MatrixXd inverse = inverse_cholesky_factor(
      covariance.among(padded, data.rows, covariance.of_trends(data.rows)).with_noise);
  const Eigen::VectorXd residuals = Eigen::VectorXd::Map(data.targets.data(), count) -
                                    covariance.expected_trend(padded).head(count).cast<double>();
  const Eigen::VectorXd coefficients = inverse.transpose() * (inverse * residuals);
  state_ = std::make_shared<State>(
      State{covariance, data.rows, data.targets, hyperparameters.noise_variance,
            inverse.transpose().cast<float>(), coefficients.cast<float>()});
}

std::vector<Prediction> GaussianProcess::predict(const FeatureMatrix& rows) const {
  return state_->predict(rows, true);
}

std::vector<double> GaussianProcess::predict_means(const FeatureMatrix& rows) const {
  std::vector<double> means;
  means.reserve(rows.size());
  for (const Prediction& prediction : state_->predict(rows, false)) {
    means.push_back(prediction.mean);
  }
  return means;
}

std::vector<Prediction> GaussianProcess::leave_one_out() const {
  const Eigen::VectorXf precisions = state_->whitening.rowwise().squaredNorm();
  std::vector<Prediction> predictions;
  for (Index row = 0; row < precisions.size(); ++row) {
    predictions.push_back({state_->targets[row] - state_->coefficients[row] / precisions[row],
                           std::max(1 / precisions[row] - state_->noise_variance, 0.0)});
  }
  return predictions;
}

std::vector<float> GaussianProcess::joint_covariance(const FeatureMatrix& rows) const {
  const auto count = static_cast<Index>(rows.size());
  const Covariance& covariance = state_->covariance;
  const Eigen::MatrixXf padded = Covariance::padded(rows, 0, count);
  const Eigen::MatrixXf explained =
      state_->whiten(covariance.between(padded, state_->rows)).topRows(count);
  const Eigen::MatrixXf joint =
      covariance.between(padded, rows).topRows(count) - explained * explained.transpose();
  return {joint.data(), joint.data() + joint.size()};
}

}  // namespace ocltune
