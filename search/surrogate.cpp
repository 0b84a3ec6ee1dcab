#include "ocltune/search/surrogate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ocltune/search/merit.hpp"

namespace ocltune {
namespace {

// Each fit starts from the last, so a few steps keep up with the trials.
constexpr int fit_steps = 3;
constexpr double listed_spread = 0.8;
// Fast configurations are often isolated, so it pays to be bolder than is usual.
constexpr double full_optimism = 4;
// In a space too large to list, the slow trials show the way, and local optima abound.
constexpr double vast_optimism = 5.5;
constexpr double vast_breadth = 8;
constexpr double vast_spread = 1.2;
// Below this chance of success, a point loses its predicted merit as well as its optimism.
constexpr double fair_chance = 0.2;

// Failures and costs only temper a score, so their models can do without fitting.
GaussianProcess rough_model(const TrainingSet& data) {
  Hyperparameters rough = prior_hyperparameters(data.features);
  rough.noise_variance = 0.1;
  return {data, rough};
}

std::optional<GaussianProcess> model_failures(const std::vector<Feature>& features,
                                              const FeatureMatrix& rows,
                                              const std::vector<Observation>& trials) {
  if (std::ranges::all_of(trials, is_measured)) return std::nullopt;
  TrainingSet data{features, rows};
  // A limit is usually on a product of parameters, so a failure speaks only for its surroundings.
  for (Feature& feature : data.features) {
    feature.weight *= 3;
    feature.slope_variance = 0;
  }
  for (const Observation& trial : trials) data.targets.push_back(is_measured(trial) ? 0 : 1);
  return rough_model(data);
}

GaussianProcess model_costs(const std::vector<Feature>& features, const FeatureMatrix& rows,
                            const std::vector<Observation>& trials) {
  TrainingSet data{features, FeatureMatrix(rows.width())};
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (trials[index].cost_ms <= 0) continue;
    data.rows.push_back(rows[index]);
    data.targets.push_back(std::log(trials[index].cost_ms));
  }
  const double total = std::accumulate(data.targets.begin(), data.targets.end(), 0.0);
  for (double& target : data.targets) target -= total / static_cast<double>(data.targets.size());
  return rough_model(data);
}

/// The fastest configurations often lie next to a limit. If its failures counted as slow, the
/// search would keep away from them.
TrainingSet without_failures(TrainingSet all, const std::vector<Observation>& trials) {
  TrainingSet timed{all.features, FeatureMatrix(all.rows.width())};
  for (std::size_t index = 0; index < trials.size(); ++index) {
    if (!is_measured(trials[index]) && !is_cut_short(trials[index])) continue;
    timed.rows.push_back(all.rows[index]);
    timed.targets.push_back(all.targets[index]);
  }
  return timed.targets.size() < 2 ? std::move(all) : std::move(timed);
}

std::vector<double> means_or_zeros(const std::optional<GaussianProcess>& model,
                                   const FeatureMatrix& rows) {
  return model ? model->predict_means(rows) : std::vector<double>(rows.size());
}

}  // namespace

double Candidate::score() const { return mean + optimism * std::sqrt(std::max(variance, 0.0)); }

Surrogate::Surrogate(const Space& space, const SearchSettings& settings)
    : encoder_(space.parameters(), settings.work_group_size),
      expectation_(space, settings),
      priors_(model_priors(settings.priors, space, encoder_)),
      weigh_cost_(settings.weigh_cost),
      is_vast_(space.listing() == nullptr) {}

void Surrogate::replace_priors(const std::vector<Prior>& priors, const Space& space) {
  const std::size_t used_before = priors_in_use_.size();
  priors_in_use_.clear();
  priors_ = model_priors(priors, space, encoder_);
  // Each prior in use is a feature, so the last fit may be no place to start from.
  if (priors_.size() == used_before) return;
  model_.reset();
  trial_count_ = 0;
}

void Surrogate::fit(const std::vector<Observation>& trials) {
  std::vector<Point> points;
  for (const Observation& trial : trials) points.push_back(trial.point);
  const FeatureMatrix encoded = encode(points);
  targets_ = merits(trials, is_vast_ ? vast_breadth : 1);
  priors_in_use_ = most_useful(priors_, encoded, targets_);
  const TrainingSet data =
      without_failures({features_with_advice(), with_advice(encoded, points), targets_}, trials);
  if (!model_) hyperparameters_ = prior_hyperparameters(data.features);
  // Trials that arrive in bulk, as when a run resumes, need more steps.
  const int steps = trials.size() > trial_count_ + 8 ? 3 * fit_steps : fit_steps;
  hyperparameters_ =
      fit_hyperparameters(data, hyperparameters_, steps, is_vast_ ? vast_spread : listed_spread);
  model_.emplace(data, hyperparameters_);
  failure_model_ = model_failures(encoder_.features(), encoded, trials);
  if (weigh_cost_) cost_model_ = model_costs(encoder_.features(), encoded, trials);
  trial_count_ = trials.size();
}

std::vector<Candidate> Surrogate::predict(std::vector<Point> points) const {
  const FeatureMatrix encoded = encode(points);
  const FeatureMatrix rows = with_advice(encoded, points);
  const std::vector<double> failures = means_or_zeros(failure_model_, encoded);
  const std::vector<double> log_costs = means_or_zeros(cost_model_, encoded);
  const std::vector<Prediction> predictions = model_->predict(rows);
  const double lowest = targets_.empty() ? 0 : std::ranges::min(targets_);
  std::vector<Candidate> candidates;
  for (std::size_t index = 0; index < points.size(); ++index) {
    const double success = 1 - std::clamp(failures[index], 0.0, 1.0);
    const auto trends = rows[index].subspan(encoded.width(), expectation_.trend_count());
    // The model of merit would follow a rising trend on into the failures.
    const double mean =
        std::lerp(lowest, predictions[index].mean, std::min(1.0, success / fair_chance));
    candidates.push_back({std::move(points[index]), mean, predictions[index].variance,
                          optimism(trends) * success * std::exp(-log_costs[index] / 2)});
  }
  return candidates;
}

double Surrogate::optimism(std::span<const float> trends) const {
  const double full = is_vast_ ? vast_optimism : full_optimism;
  const double progress = static_cast<double>(trial_count_) / 30;
  // What suits a CPU depends much on the sizes, so the preferences are followed but rule nothing
  // out.
  if (expectation_.is_for_cpu()) return full * std::min(0.5 + progress / 2, 1.0);
  // Early on, the search explores only where other kernels were fast; by 60 trials, everywhere.
  return full * std::exp(-1.3 * trust_in_preferences() / (1 + std::pow(progress, 4)) *
                         expectation_.shortfall(trends));
}

std::vector<float> Surrogate::covariance(const std::vector<Point>& points) const {
  return model_->joint_covariance(with_advice(encode(points), points));
}

FeatureMatrix Surrogate::encode(const std::vector<Point>& points) const {
  FeatureMatrix rows(encoder_.features().size());
  for (const Point& point : points) rows.push_back(encoder_.encode(point));
  return rows;
}

FeatureMatrix Surrogate::with_advice(const FeatureMatrix& encoded,
                                     const std::vector<Point>& points) const {
  std::vector<std::vector<double>> advice;
  for (const PriorModel* prior : priors_in_use_) {
    advice.push_back(prior->model.predict_means(encoded));
  }
  FeatureMatrix rows(encoded.width() + expectation_.trend_count() + advice.size());
  std::vector<float> row;
  for (std::size_t index = 0; index < encoded.size(); ++index) {
    row.assign(encoded[index].begin(), encoded[index].end());
    expectation_.append_trends(points[index], row);
    for (const std::vector<double>& column : advice) {
      row.push_back(static_cast<float>(column[index]));
    }
    rows.push_back(row);
  }
  return rows;
}

std::vector<Feature> Surrogate::features_with_advice() const {
  std::vector<Feature> features = encoder_.features();
  features.push_back({.name = "preference",
                      .weight = 0,
                      .slope = 0.7 * trust_in_preferences(),
                      .slope_variance = 0.3});
  features.resize(features.size() + expectation_.trend_count() - 1,
                  {.name = "disagreement", .weight = 0, .slope_variance = 0.5});
  const auto count = static_cast<double>(priors_in_use_.size());
  features.resize(features.size() + priors_in_use_.size(),
                  {.name = "prior", .weight = 0, .slope = 1 / count, .slope_variance = 5 / count});
  return features;
}

}  // namespace ocltune
