#include "ocltune/tuner/tuning/search_hints.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "ocltune/problem/objective.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/loop/search_loop.hpp"
#include "ocltune/tuner/tuning/rivals.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_priors = 8;
constexpr std::size_t most_trials_a_prior = 2000;

/// Lower is more alike.
double distance(const Study& study, const Study& other) {
  double sum = (study.version == other.version ? 0 : 1) +
               (study.device.identity() == other.device.identity() ? 0 : 2) +
               (study.device.type == other.device.type ? 0 : 4);
  for (const auto& [name, size] : study.sizes) {
    const auto found = other.sizes.find(name);
    if (found == other.sizes.end()) continue;
    sum +=
        std::abs(std::log((1 + std::abs(size.number())) / (1 + std::abs(found->second.number())))) /
        2;
  }
  return sum;
}

/// A parameter that has been added since takes its default; one that has gone is left out.
Prior to_prior(std::vector<Trial> trials, const Space& space, const Config& defaults,
               const Objective& objective) {
  Prior prior;
  std::set<Point> seen;
  for (Trial& trial : trials) {
    Config config = defaults;
    for (auto& [name, value] : config) {
      if (const auto found = trial.config.find(name); found != trial.config.end()) {
        value = found->second;
      }
    }
    trial.config = std::move(config);
    const auto observed =
        observe(space, trial, [&](const Trial& known) { return objective.score(known); });
    if (observed && seen.insert(observed->point).second) prior.push_back(*observed);
  }
  // An earlier command may have printed other metrics.
  if (std::ranges::count(prior, Status::ok, &Observation::status) == 0) return {};
  return prior;
}

}  // namespace

std::vector<Config> laid_over_default(const std::vector<Config>& changes, const Space& space,
                                      const Config& default_config) {
  std::vector<Config> configs;
  for (Config config : changes) {
    config.insert(default_config.begin(), default_config.end());
    const std::optional<Point> point = space.point(config);
    if (point && space.contains(space.canonical(*point))) {
      configs.push_back(space.config(space.canonical(*point)));
    }
  }
  return configs;
}

std::vector<Prior> stored_priors(const Problem& problem, const Space& space, const Study& study,
                                 Store& store) {
  const Scope constants = constants_of(study.sizes, study.device);
  const Config defaults = default_config(problem.plan, space, constants);
  const Objective objective(problem, constants);
  std::vector<Study> others = store.studies(study.name);
  std::erase_if(others, [&](const Study& other) { return is_same_study(other, study); });
  std::ranges::stable_sort(others, {}, [&](const Study& other) { return distance(study, other); });
  others.resize(std::min(others.size(), most_priors));

  std::vector<Prior> priors;
  for (const Study& other : others) {
    Prior prior = to_prior(store.trials(other, most_trials_a_prior), space, defaults, objective);
    if (prior.size() > 1) priors.push_back(std::move(prior));
  }
  // Imported and shipped bests come without their trials.
  for (const BestEntry& entry : known_bests(problem, store)) {
    const auto has_trials = [&](const Study& other) {
      return other.sizes == entry.plan.sizes && other.device.identity() == entry.device.identity();
    };
    if (priors.size() >= most_priors || std::ranges::any_of(others, has_trials) ||
        (has_trials(study) && !store.trials(study, 1).empty())) {
      continue;
    }
    Prior prior = to_prior(trials_of(entry), space, defaults, objective);
    if (prior.size() > 1) priors.push_back(std::move(prior));
  }
  return priors;
}

}  // namespace ocltune
