#include "ocltune/search/front/requirement_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

// Each fit starts from the last, so a few steps keep up with the trials.
constexpr int fit_steps = 4;
/// While all trials are alike, the limit must still seem within reach.
constexpr double least_spread = 0.05;

}  // namespace

void RequirementModel::fit(std::span<const std::pair<Point, Scores>> trials) {
  if (trials.empty()) return;
  const auto count = static_cast<double>(trials.size());
  TrainingSet data{encoder_.features(), FeatureMatrix(encoder_.features().size())};
  for (const auto& trial : trials) data.rows.push_back(encoder_.encode(trial.first));
  std::vector<Condition> fitted;
  for (std::size_t index = 0; index < trials.front().second.excesses.size(); ++index) {
    std::vector<double>& excesses = data.targets;
    excesses.clear();
    for (const auto& trial : trials) excesses.push_back(trial.second.excesses[index]);
    const double mean = std::accumulate(excesses.begin(), excesses.end(), 0.0) / count;
    double squares = 0;
    for (const double excess : excesses) squares += (excess - mean) * (excess - mean);
    const double spread =
        std::max({std::sqrt(squares / count), std::abs(mean) / count, least_spread});
    for (double& excess : excesses) excess = (excess - mean) / spread;
    const Hyperparameters found =
        fit_hyperparameters(data,
                            conditions_.empty() ? prior_hyperparameters(data.features)
                                                : conditions_[index].hyperparameters,
                            fit_steps);
    fitted.push_back({found, GaussianProcess(data, found), -mean / spread});
  }
  conditions_ = std::move(fitted);
}

std::vector<double> RequirementModel::chances(const std::vector<Point>& points) const {
  std::vector<double> result(points.size(), 1);
  if (conditions_.empty()) return result;
  FeatureMatrix rows(encoder_.features().size());
  for (const Point& point : points) rows.push_back(encoder_.encode(point));
  for (const Condition& condition : conditions_) {
    const std::vector<Prediction> predictions = condition.model.predict(rows);
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto [mean, variance] = predictions[index];
      const double deviation =
          std::sqrt(std::max(variance, 0.0) + condition.hyperparameters.noise_variance);
      // The logistic curve has longer tails than the normal one, which forgives a wrong model.
      result[index] /= 1 + std::exp(std::min(1.7 * (mean - condition.limit) / deviation, 100.0));
    }
  }
  return result;
}

}  // namespace ocltune
