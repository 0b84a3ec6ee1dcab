#include "ocltune/models/gaussian_process.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <random>

using namespace ocltune;
using doctest::Approx;

namespace {

/// Of two features, only the first matters.
TrainingSet wave(std::size_t count, double noise, unsigned seed = 1) {
  TrainingSet data{{{"x"}, {"idle"}}, FeatureMatrix(2)};
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-0.5, 0.5);
  std::normal_distribution<double> normal;
  while (data.rows.size() < count) {
    const std::vector<float> row = {uniform(random), uniform(random)};
    data.rows.push_back(row);
    data.targets.push_back(std::sin(8 * row[0]) + noise * normal(random));
  }
  return data;
}

Hyperparameters fitted(const TrainingSet& data) {
  return fit_hyperparameters(data, prior_hyperparameters(data.features), 40);
}

FeatureMatrix column(const std::vector<float>& values) {
  FeatureMatrix rows(1);
  for (const float value : values) rows.push_back({&value, 1});
  return rows;
}

}  // namespace

TEST_CASE("one training row gives the textbook posterior") {
  const GaussianProcess model({{{"x"}}, column({0}), {3}}, {{4}, 2, 0.5});
  const double distance = std::sqrt(3.0 * 4) * 0.25;
  const double covariance = 2 * (1 + distance) * std::exp(-distance) + 1;
  const Prediction prediction = model.predict(column({0.25})).at(0);
  CHECK(prediction.mean == Approx(covariance / 3.5 * 3));
  CHECK(prediction.variance == Approx(3 - covariance * covariance / 3.5));
}

TEST_CASE("fitting finds the feature that matters, the noise and honest intervals") {
  const TrainingSet data = wave(150, 0.1);
  const Hyperparameters hyperparameters = fitted(data);
  CHECK(hyperparameters.weights[0] > 50 * hyperparameters.weights[1]);
  CHECK(std::abs(std::sqrt(hyperparameters.noise_variance) - 0.1) < 0.025);

  const TrainingSet unseen = wave(600, 0, 2);
  const std::vector<Prediction> predictions =
      GaussianProcess(data, hyperparameters).predict(unseen.rows);
  double error = 0;
  int covered = 0;
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    const double miss = std::abs(predictions[row].mean - unseen.targets[row]);
    error += miss / 600;
    covered += miss < 2 * std::sqrt(predictions[row].variance) ? 1 : 0;
  }
  CHECK(error < 0.05);
  CHECK(covered > 540);
}

TEST_CASE("means, variances, joint covariances and leave-one-out agree") {
  TrainingSet data = wave(70, 0.1);
  data.features[1].slope = 0.3;
  data.features[1].slope_variance = 2;
  const Hyperparameters hyperparameters = fitted(data);
  const GaussianProcess model(data, hyperparameters);
  TrainingSet others{data.features, FeatureMatrix(2), data.targets};
  others.targets.pop_back();
  for (std::size_t row = 0; row < 69; ++row) others.rows.push_back(data.rows[row]);
  const Prediction left_out = GaussianProcess(others, hyperparameters).predict(data.rows).back();
  CHECK(std::abs(model.leave_one_out().back().mean - left_out.mean) < 1e-3);
  CHECK(std::abs(model.leave_one_out().back().variance - left_out.variance) < 1e-4);

  const FeatureMatrix rows = wave(5, 0, 3).rows;
  CHECK(model.predict_means(rows)[4] == model.predict(rows)[4].mean);
  CHECK(std::abs(model.joint_covariance(rows)[24] - model.predict(rows)[4].variance) < 1e-4);
}

TEST_CASE("categories are all equally far apart") {
  const std::vector<Feature> features = {{.name = "variant", .categorical = true}};
  const auto means = GaussianProcess({features, column({0}), {1}}, prior_hyperparameters(features))
                         .predict_means(column({0, 1, 9}));
  CHECK(means[1] < means[0]);
  CHECK(means[1] == Approx(means[2]));
}

TEST_CASE("a trend holds without data, yields to data, and extrapolates") {
  const std::vector<Feature> features = {
      {.name = "x", .weight = 0, .slope = 2, .slope_variance = 9}};
  const auto at_ten = [&](const TrainingSet& data) {
    return GaussianProcess(data, fitted(data)).predict_means(column({10})).at(0);
  };
  CHECK(at_ten({features, column({}), {}}) == Approx(20));
  CHECK(at_ten({features, column({-1, 0, 1}), {1, 0, -1}}) == Approx(-10).epsilon(0.01));
}

TEST_CASE("identical rows and targets leave the model finite") {
  const TrainingSet data{{{"x"}}, column(std::vector<float>(200)), std::vector<double>(200)};
  const Prediction prediction = GaussianProcess(data, fitted(data)).predict(column({0.5})).at(0);
  CHECK(prediction.mean == Approx(0));
  CHECK(std::isfinite(prediction.variance));
}
