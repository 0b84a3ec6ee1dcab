#pragma once

#include <Eigen/Core>

#include "ocltune/models/gaussian_process.hpp"

namespace ocltune {

/// The arithmetic behind GaussianProcess. Work on pairs of rows is done in single precision.
class Covariance {
 public:
  /// Rows are processed in blocks of this many.
  static constexpr Eigen::Index block = 32;

  Covariance(const std::vector<Feature>& features, const Hyperparameters& hyperparameters);

  /// `count` rows from `first` on, with a feature in each column, padded to whole blocks.
  static Eigen::MatrixXf padded(const FeatureMatrix& rows, Eigen::Index first, Eigen::Index count);

  /// Between each of the padded rows `left` and each of `right`.
  Eigen::MatrixXf between(const Eigen::MatrixXf& left, const FeatureMatrix& right) const;
  /// Of each padded row with itself, without noise.
  Eigen::VectorXf variances(const Eigen::MatrixXf& rows) const;
  Eigen::VectorXf expected_trend(const Eigen::MatrixXf& rows) const;

  /// The part of a training set's covariance that no hyperparameter changes.
  Eigen::MatrixXd of_trends(const FeatureMatrix& rows) const;
  /// The matrices of a training set. Only their upper triangles are valid.
  struct Training {
    Eigen::MatrixXd with_noise;
    /// For each term: the part that scales with its variance, and its derivative by the squared
    /// distance.
    std::vector<Eigen::MatrixXf> signals;
    std::vector<Eigen::MatrixXf> derivatives;
  };
  Training among(const Eigen::MatrixXf& padded_rows, const FeatureMatrix& rows,
                 Eigen::MatrixXd trends) const;

  /// For each feature, the sum over pairs of rows of factor * squared difference.
  /// `factors` has padded columns, and is zero below the diagonal.
  Eigen::VectorXd summed_differences(const Eigen::MatrixXf& padded_rows,
                                     const Eigen::MatrixXf& factors) const;

 private:
  struct Term {
    Eigen::VectorXf weights;
    float variance;
  };
  std::vector<Term> terms_;
  Eigen::VectorXf caps_;
  Eigen::VectorXf slopes_;
  Eigen::VectorXf slope_variances_;
  std::vector<Eigen::Index> trending_;
  float signal_variance_;
  double noise_variance_;
};

/// The inverse of the lower Cholesky factor of a symmetric matrix, given by its upper triangle.
Eigen::MatrixXd inverse_cholesky_factor(const Eigen::MatrixXd& matrix);

}  // namespace ocltune
