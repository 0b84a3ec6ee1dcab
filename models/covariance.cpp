#include "ocltune/models/covariance.hpp"

#include <Eigen/Cholesky>
#include <limits>

// Clang does not instantiate the templates that a cloned function uses.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define OCLTUNE_WIDE_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define OCLTUNE_WIDE_VECTORS
#endif

namespace ocltune {
namespace {

using Eigen::Index;
constexpr Index block = Covariance::block;
constexpr float offset_variance = 1;

Index whole_blocks(Index count) { return (count + block - 1) / block * block; }

// Capping a category's squared difference at 1 spares a one-hot column for each of its values.
inline float capped_square(float difference, float cap) {
  const float square = difference * difference;
  return square < cap ? square : cap;
}

// The fixed length of the inner loops lets the compiler keep their sums in vector registers.
OCLTUNE_WIDE_VECTORS
void squared_distances(const Eigen::MatrixXf& rows, const float* other, const float* weights,
                       const float* caps, Eigen::Ref<Eigen::ArrayXf> distances) {
  for (Index first = 0; first < distances.size(); first += block) {
    float sums[block] = {};
    for (Index feature = 0; feature < rows.cols(); ++feature) {
      if (weights[feature] == 0) continue;
      const float* values = rows.data() + feature * rows.rows() + first;
#pragma GCC unroll 8
      for (Index lane = 0; lane < block; ++lane) {
        sums[lane] +=
            weights[feature] * capped_square(values[lane] - other[feature], caps[feature]);
      }
    }
    std::copy_n(sums, block, distances.data() + first);
  }
}

OCLTUNE_WIDE_VECTORS
double summed_squares(const float* values, Index count, float cap, const Eigen::MatrixXf& factors) {
  float sums[block] = {};
  for (Index other = 0; other < count; ++other) {
    const float* column = factors.data() + other * factors.rows();
    for (Index first = 0; first < other; first += block) {
#pragma GCC unroll 8
      for (Index lane = 0; lane < block; ++lane) {
        sums[lane] +=
            column[first + lane] * capped_square(values[first + lane] - values[other], cap);
      }
    }
  }
  return Eigen::Map<Eigen::ArrayXf>(sums, block).sum();
}

auto as_eigen(const FeatureMatrix& rows) {
  return Eigen::Map<const Eigen::MatrixXf>(rows.data(), rows.width(), rows.size());
}

}  // namespace

Covariance::Covariance(const std::vector<Feature>& features, const Hyperparameters& hyperparameters)
    : caps_(features.size()),
      slopes_(features.size()),
      slope_variances_(features.size()),
      signal_variance_(
          static_cast<float>(hyperparameters.signal_variance + hyperparameters.broad_variance)),
      noise_variance_(hyperparameters.noise_variance) {
  const auto add_term = [&](const std::vector<double>& weights, double variance) {
    // The Matérn function's factor of sqrt(3) is folded into the distance.
    terms_.push_back({3 * Eigen::VectorXd::Map(weights.data(), caps_.size()).cast<float>(),
                      static_cast<float>(variance)});
  };
  add_term(hyperparameters.weights, hyperparameters.signal_variance);
  if (!hyperparameters.broad_weights.empty()) {
    add_term(hyperparameters.broad_weights, hyperparameters.broad_variance);
  }
  for (Index index = 0; index < caps_.size(); ++index) {
    const Feature& feature = features[index];
    if (feature.weight <= 0) {
      for (Term& term : terms_) term.weights[index] = 0;
    }
    caps_[index] = feature.categorical ? 1 : std::numeric_limits<float>::max();
    slopes_[index] = static_cast<float>(feature.slope);
    slope_variances_[index] = static_cast<float>(feature.slope_variance);
    if (feature.slope_variance > 0) trending_.push_back(index);
  }
}

Eigen::MatrixXf Covariance::padded(const FeatureMatrix& rows, Index first, Index count) {
  Eigen::MatrixXf result = Eigen::MatrixXf::Zero(whole_blocks(count), rows.width());
  result.topRows(count) = as_eigen(rows).middleCols(first, count).transpose();
  return result;
}

Eigen::MatrixXf Covariance::between(const Eigen::MatrixXf& left, const FeatureMatrix& right) const {
  Eigen::MatrixXf result(left.rows(), right.size());
  Eigen::ArrayXf distances(left.rows());
  for (Index other = 0; other < result.cols(); ++other) {
    result.col(other).setConstant(offset_variance);
    for (const auto& [weights, variance] : terms_) {
      squared_distances(left, right[other].data(), weights.data(), caps_.data(), distances);
      distances = distances.sqrt();
      result.col(other).array() += variance * (1 + distances) * (-distances).exp();
    }
  }
  const Eigen::MatrixXf scaled =
      slope_variances_(trending_).asDiagonal() * as_eigen(right)(trending_, Eigen::indexing::all);
  result.noalias() += Eigen::MatrixXf(left(Eigen::indexing::all, trending_)) * scaled;
  return result;
}

Eigen::VectorXf Covariance::variances(const Eigen::MatrixXf& rows) const {
  return (rows.cwiseAbs2() * slope_variances_).array() + (signal_variance_ + offset_variance);
}

Eigen::VectorXf Covariance::expected_trend(const Eigen::MatrixXf& rows) const {
  return rows * slopes_;
}

Eigen::MatrixXd Covariance::of_trends(const FeatureMatrix& rows) const {
  const Eigen::MatrixXd values = as_eigen(rows)(trending_, Eigen::indexing::all).cast<double>();
  const Eigen::MatrixXd scaled = slope_variances_(trending_).cast<double>().asDiagonal() * values;
  return (values.transpose() * scaled).array() + offset_variance;
}

Covariance::Training Covariance::among(const Eigen::MatrixXf& padded_rows,
                                       const FeatureMatrix& rows, Eigen::MatrixXd trends) const {
  const auto count = static_cast<Index>(rows.size());
  Training result{std::move(trends)};
  for (std::size_t term = 0; term < terms_.size(); ++term) {
    result.signals.emplace_back(Eigen::MatrixXf::Zero(count, count));
    result.derivatives.emplace_back(Eigen::MatrixXf::Zero(count, count));
  }
  Eigen::ArrayXf buffer(padded_rows.rows());
  for (Index other = 0; other < count; ++other) {
    const Index length = other + 1;
    auto total = result.with_noise.col(other).head(length).array();
    for (std::size_t term = 0; term < terms_.size(); ++term) {
      squared_distances(padded_rows, rows[other].data(), terms_[term].weights.data(), caps_.data(),
                        buffer.head(whole_blocks(length)));
      auto distances = buffer.head(length);
      auto decay = result.derivatives[term].col(other).head(length).array();
      auto signal = result.signals[term].col(other).head(length).array();
      distances = distances.sqrt();
      decay = terms_[term].variance * (-distances).exp();
      signal = (1 + distances) * decay;
      decay *= -1.5F;
      total += signal.cast<double>();
    }
    total[other] += noise_variance_;
  }
  return result;
}

Eigen::VectorXd Covariance::summed_differences(const Eigen::MatrixXf& padded_rows,
                                               const Eigen::MatrixXf& factors) const {
  Eigen::VectorXd sums = Eigen::VectorXd::Zero(caps_.size());
  for (Index feature = 0; feature < sums.size(); ++feature) {
    if (terms_[0].weights[feature] == 0) continue;
    sums[feature] =
        summed_squares(padded_rows.col(feature).data(), factors.cols(), caps_[feature], factors);
  }
  return sums;
}

Eigen::MatrixXd inverse_cholesky_factor(const Eigen::MatrixXd& matrix) {
  const Index size = matrix.rows();
  Eigen::MatrixXd lower = matrix.transpose();
  Eigen::LLT<Eigen::MatrixXd> cholesky(lower);
  // Rounding to single precision can leave a nearly singular matrix indefinite.
  for (double jitter = 1e-6; cholesky.info() != Eigen::Success && jitter < 1; jitter *= 10) {
    lower.diagonal() *= 1 + jitter;
    cholesky.compute(lower);
  }
  // The inverse is triangular too, so each panel of columns needs only the rows below it.
  constexpr Index panel = 32;
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(size, size);
  for (Index first = 0; first < size; first += panel) {
    const Index rest = size - first;
    cholesky.matrixLLT()
        .bottomRightCorner(rest, rest)
        .triangularView<Eigen::Lower>()
        .solveInPlace(inverse.block(first, first, rest, std::min(panel, rest)));
  }
  return inverse;
}

}  // namespace ocltune
