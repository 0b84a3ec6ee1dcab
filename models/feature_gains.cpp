#include "ocltune/models/feature_gains.hpp"

#include "ocltune/models/covariance.hpp"

namespace ocltune {

std::vector<double> feature_gains(const TrainingSet& data, const Hyperparameters& hyperparameters,
                                  const FeatureMatrix& candidates) {
  const auto count = static_cast<Eigen::Index>(data.rows.size());
  const Eigen::MatrixXf padded = Covariance::padded(data.rows, 0, count);
  const Covariance covariance(data.features, hyperparameters);
  const Covariance::Training matrices =
      covariance.among(padded, data.rows, covariance.of_trends(data.rows));
  const Eigen::MatrixXf whitening = inverse_cholesky_factor(matrices.with_noise).cast<float>();
  const Eigen::MatrixXf precision = whitening.transpose() * whitening;
  const Eigen::VectorXf coefficients =
      precision * Eigen::VectorXd::Map(data.targets.data(), count).cast<float>();
  Eigen::MatrixXf factors = Eigen::MatrixXf::Zero(padded.rows(), count);
  factors.topRows(count) = (coefficients.lazyProduct(coefficients.transpose()) - precision)
                               .cwiseProduct(matrices.derivatives[0] + matrices.derivatives.back());
  const std::vector<Feature> plain(candidates.width());
  const Eigen::VectorXd gains =
      Covariance(plain, prior_hyperparameters(plain))
          .summed_differences(Covariance::padded(candidates, 0, count), factors);
  return {gains.begin(), gains.end()};
}

}  // namespace ocltune
