#include "ocltune/models/process_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ocltune/models/feature_gains.hpp"

namespace ocltune {
namespace {

// A step costs rows^3, so most are taken on a few hundred rows, and only the last on more.
constexpr std::size_t rough_rows = 400;
constexpr std::size_t middle_rows = 600;
constexpr std::size_t fine_rows = 1000;
constexpr std::size_t fewest_rows_to_combine = 40;
constexpr std::size_t most_combined_variables = 24;
constexpr std::size_t most_tree_combinations = 20;
constexpr double prior_spread = 1.75;

std::vector<std::size_t> by_falling(const std::vector<double>& scores, std::size_t most) {
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return scores[index]; });
  order.resize(std::min(most, order.size()));
  return order;
}

class ProcessFit {
 public:
  explicit ProcessFit(FittedModel& model) : model_(model) {}

  void refine(std::size_t rows, int steps) {
    const TrainingSet data = training_set(rows);
    const Hyperparameters prior = prior_hyperparameters(data.features, /*broad=*/true);
    Hyperparameters start = model_.hyperparameters.weights.empty() ? prior : model_.hyperparameters;
    for (std::size_t added = start.weights.size(); added < prior.weights.size(); ++added) {
      start.weights.push_back(prior.weights[added] / 4);
      start.broad_weights.push_back(prior.broad_weights[added] / 4);
    }
    model_.hyperparameters = fit_hyperparameters(data, start, steps, prior_spread);
  }

  /// Those not yet in use that would raise the likelihood, the most promising first.
  std::vector<Combination> promising_combinations(std::size_t rows, std::size_t most) const {
    const std::vector<Variable>& variables = model_.data.variables;
    const CostFeatures own(variables, {});
    std::vector<Combination> candidates = combinations_of(
        variables,
        by_falling(own.by_variable(model_.hyperparameters.weights), most_combined_variables));
    std::erase_if(candidates, [&](const Combination& candidate) {
      return std::ranges::count(model_.process_combinations, candidate) > 0;
    });
    const CostFeatures encoder(variables, candidates);
    std::vector<double> gains =
        feature_gains(training_set(rows), model_.hyperparameters,
                      encoder.encode(first_of(model_.process_inputs, rows)));
    for (std::size_t i = 0; i < gains.size(); ++i) gains[i] *= encoder.features()[i].weight;
    gains.erase(gains.begin(), gains.begin() + std::ssize(own.features()));
    std::vector<Combination> chosen;
    for (const std::size_t index : by_falling(gains, most)) {
      if (gains[index] > 0) chosen.push_back(candidates[index]);
    }
    return chosen;
  }

 private:
  template <typename Item>
  static std::vector<Item> first_of(const std::vector<Item>& items, std::size_t count) {
    return {items.data(), items.data() + std::min(count, items.size())};
  }

  TrainingSet training_set(std::size_t rows) const {
    const CostFeatures encoder(model_.data.variables, model_.process_combinations);
    return {encoder.features(), encoder.encode(first_of(model_.process_inputs, rows)),
            first_of(model_.process_targets, rows)};
  }

  FittedModel& model_;
};

}  // namespace

void fit_process(FittedModel& model, const std::vector<Input>& inputs,
                 const std::vector<double>& logs) {
  model.warp = Warp::for_logs(logs);
  model.process_inputs = inputs;
  for (const double logarithm : logs) model.process_targets.push_back(model.warp.apply(logarithm));

  ProcessFit fit(model);
  fit.refine(rough_rows, 25);
  const auto add_combinations = [&](std::size_t rows, std::size_t most) {
    for (const Combination& combination : fit.promising_combinations(rows, most)) {
      model.process_combinations.push_back(combination);
    }
  };
  if (inputs.size() >= fewest_rows_to_combine) {
    add_combinations(rough_rows, 5);
    fit.refine(rough_rows, 12);
  }
  if (inputs.size() > rough_rows) {
    add_combinations(fine_rows, 8);
    fit.refine(middle_rows, 12);
    fit.refine(fine_rows, 8);
  }
  model.tree_combinations = model.process_combinations;
  const std::size_t rows = inputs.size() > fine_rows ? fine_rows : rough_rows;
  for (const Combination& combination : fit.promising_combinations(rows, most_tree_combinations)) {
    model.tree_combinations.push_back(combination);
  }
}

}  // namespace ocltune
