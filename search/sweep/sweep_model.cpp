#include "ocltune/search/sweep/sweep_model.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

#include "ocltune/models/dataset.hpp"
#include "ocltune/search/merit.hpp"

namespace ocltune {
namespace {

constexpr std::size_t tree_count = 36;
/// It keeps the time of a fit the same after any number of trials.
constexpr std::size_t most_training_rows = 320;
constexpr int fit_steps = 3;
constexpr double prior_spread = 1.2;
/// With this many trials, a shape's own best counts as much as the trend of the others.
constexpr double trials_worth_the_trend = 3;

/// The logarithms of the extents, and a 1.
Eigen::VectorXd terms_of(const Extents& extents) {
  Eigen::VectorXd terms = Eigen::VectorXd::Ones(std::ssize(extents) + 1);
  terms.head(std::ssize(extents)) =
      Eigen::VectorXd::Map(extents.data(), std::ssize(extents)).array().log();
  return terms;
}

/// The exponents of a power law along the low side of the best times, as a shape whose best lies
/// above the trend has probably not met its winner yet. Each exponent is drawn towards 1.
Eigen::VectorXd lower_trend(const std::vector<Extents>& shapes,
                            const std::vector<double>& log_bests) {
  const Eigen::Index count = std::ssize(shapes.front()) + 1;
  Eigen::VectorXd pull = Eigen::VectorXd::Constant(count, 3);
  pull[count - 1] = 1e-6;
  std::vector<double> weights(shapes.size(), 1);
  Eigen::VectorXd trend;
  for (int round = 0; round < 4; ++round) {
    Eigen::MatrixXd normal = pull.asDiagonal();
    Eigen::VectorXd sums = pull;
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      if (std::isinf(log_bests[shape])) continue;
      const Eigen::VectorXd terms = terms_of(shapes[shape]);
      normal += weights[shape] * terms * terms.transpose();
      sums += weights[shape] * log_bests[shape] * terms;
    }
    trend = normal.ldlt().solve(sums);
    for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
      weights[shape] = log_bests[shape] < trend.dot(terms_of(shapes[shape])) ? 1 : 0.2;
    }
  }
  return trend;
}

}  // namespace

SweepModel::SweepModel(const std::vector<Parameter>& parameters, std::vector<Extents> shapes)
    : features_(parameters, shapes.front().size()),
      shapes_(std::move(shapes)),
      hyperparameters_(prior_hyperparameters(features_.process_features())) {}

void SweepModel::estimate_best_times(const std::vector<std::vector<Observation>>& trials) {
  std::vector<double> log_bests(shapes_.size(), HUGE_VAL);
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    for (const Observation& trial : trials[shape]) {
      if (has_speed(trial)) log_bests[shape] = std::min(log_bests[shape], std::log(trial.value));
    }
  }
  const Eigen::VectorXd trend = lower_trend(shapes_, log_bests);
  best_times_.clear();
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    const double expected = trend.dot(terms_of(shapes_[shape]));
    const double excess = std::isinf(log_bests[shape]) ? 0 : log_bests[shape] - expected;
    const auto count = static_cast<double>(trials[shape].size());
    const double trust = excess < 0 ? 1 : count / (count + trials_worth_the_trend);
    best_times_.push_back(std::exp(expected + trust * excess));
  }
}

double SweepModel::speed_of(std::size_t shape, const Observation& trial) const {
  return has_speed(trial) ? best_times_[shape] / trial.value : 0;
}

void SweepModel::fit(const std::vector<std::vector<Observation>>& trials, std::uint64_t seed) {
  estimate_best_times(trials);
  std::size_t total = 0;
  for (const std::vector<Observation>& of_shape : trials) total += of_shape.size();
  const std::size_t most_a_shape =
      total <= most_training_rows ? total
                                  : std::max<std::size_t>(most_training_rows / trials.size(), 3);
  std::optional<FeatureMatrix> tree_rows;
  TrainingSet data{features_.process_features(),
                   FeatureMatrix(features_.process_features().size())};
  for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
    for (const Observation& trial : telling_trials(trials[shape], most_a_shape)) {
      const FeatureMatrix row = features_.for_trees({trial.point}, shapes_[shape]);
      if (!tree_rows) tree_rows.emplace(row.width());
      tree_rows->push_back(row[0]);
      data.rows.push_back(features_.for_process({trial.point}, shapes_[shape])[0]);
      data.targets.push_back(speed_of(shape, trial));
    }
  }
  speed_mean_ = mean_of(data.targets);
  speed_deviation_ = std::sqrt(variance_of(data.targets));
  forest_ = data.targets.size() < 2
                ? std::vector{Tree{{{.value = static_cast<float>(speed_mean_)}}}}
                : grow_forest(*tree_rows, data.targets, tree_count, seed);
  data.targets = standardised(std::move(data.targets));
  hyperparameters_ = fit_hyperparameters(data, hyperparameters_, fit_steps, prior_spread);
  process_.emplace(data, hyperparameters_);
}

std::vector<SpeedEstimate> SweepModel::predict(const std::vector<Point>& points,
                                               const Extents& extents, double process_share) const {
  if (points.empty()) return {};
  const FeatureMatrix rows = features_.for_trees(points, extents);
  std::vector<double> sums(points.size());
  std::vector<double> squares(points.size());
  for (const Tree& tree : forest_) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double speed = tree.predict(rows[row]);
      sums[row] += speed;
      squares[row] += speed * speed;
    }
  }
  const std::vector<Prediction> smooth = process_->predict(features_.for_process(points, extents));
  const auto count = static_cast<double>(forest_.size());
  std::vector<SpeedEstimate> estimates;
  for (std::size_t row = 0; row < points.size(); ++row) {
    const double mean = sums[row] / count;
    const double deviation = std::sqrt(std::max(squares[row] / count - mean * mean, 0.0));
    estimates.push_back(
        {std::lerp(mean, speed_mean_ + speed_deviation_ * smooth[row].mean, process_share),
         std::lerp(deviation, speed_deviation_ * std::sqrt(smooth[row].variance), process_share)});
  }
  return estimates;
}

}  // namespace ocltune
