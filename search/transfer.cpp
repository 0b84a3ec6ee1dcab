#include "ocltune/search/transfer.hpp"

#include <algorithm>
#include <numeric>

#include "ocltune/search/merit.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_priors = 32;
constexpr std::size_t most_priors_in_use = 4;
constexpr std::size_t most_rows = 128;
constexpr std::size_t most_favourites = 20;
constexpr std::size_t opening_length = 7;
constexpr int fit_steps = 15;

PriorModel model_prior(const Prior& prior, const Space& space, const FeatureEncoder& encoder) {
  const std::vector<Observation> trials = telling_trials(prior, most_rows);
  TrainingSet data{encoder.features(), FeatureMatrix(encoder.features().size()), merits(trials)};
  std::vector<Point> favourites;
  for (const Observation& trial : trials) {
    const Point point = space.canonical(trial.point);
    data.rows.push_back(encoder.encode(point));
    if (favourites.size() < most_favourites && is_measured(trial) && space.contains(point)) {
      favourites.push_back(point);
    }
  }
  const Hyperparameters start = prior_hyperparameters(data.features);
  return {GaussianProcess(data, fit_hyperparameters(data, start, fit_steps)), favourites};
}

bool flips_switch(const Space& space, const Point& from, const Point& to) {
  for (std::size_t index = 0; index < from.size(); ++index) {
    const std::vector<Value>& values = space.parameters()[index].values;
    if (from[index] != to[index] && (values.size() == 2 || values[to[index]].is_word())) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<PriorModel> model_priors(const std::vector<Prior>& priors, const Space& space,
                                     const FeatureEncoder& encoder) {
  std::vector<PriorModel> models;
  for (const Prior& prior : priors) {
    if (models.size() == most_priors) break;
    if (std::ranges::any_of(prior, is_measured)) {
      models.push_back(model_prior(prior, space, encoder));
    }
  }
  return models;
}

std::vector<const PriorModel*> most_useful(const std::vector<PriorModel>& priors,
                                           const FeatureMatrix& rows,
                                           const std::vector<double>& merits) {
  std::vector<std::pair<double, const PriorModel*>> ranked;
  for (const PriorModel& prior : priors) {
    const std::vector<double> predicted = standardised(prior.model.predict_means(rows));
    ranked.emplace_back(-std::inner_product(merits.begin(), merits.end(), predicted.begin(), 0.0),
                        &prior);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), most_priors_in_use));
  std::vector<const PriorModel*> useful;
  for (const auto& [disagreement, prior] : ranked) useful.push_back(prior);
  return useful;
}

std::vector<Point> opening_points(const std::vector<PriorModel>& priors, const Space& space) {
  std::vector<Point> points;
  const auto add = [&](const Point& point) {
    if (points.size() < opening_length && std::ranges::count(points, point) == 0) {
      points.push_back(point);
    }
  };
  for (const PriorModel& prior : priors) {
    if (points.size() < most_priors_in_use && !prior.favourites.empty()) add(prior.favourites[0]);
  }
  for (std::size_t rank = 0; rank < 2; ++rank) {
    for (const PriorModel& prior : priors) {
      if (points.size() == opening_length || rank >= prior.favourites.size()) continue;
      const Point& favourite = prior.favourites[rank];
      add(favourite);
      for (const Point& neighbour : space.neighbours(favourite)) {
        if (flips_switch(space, favourite, neighbour)) add(neighbour);
      }
    }
  }
  return points;
}

}  // namespace ocltune
