#include <algorithm>
#include <cmath>
#include <map>

#include "ocltune/models/boosting.hpp"
#include "ocltune/models/cross_validation.hpp"
#include "ocltune/models/process_fit.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Beyond this, a Gaussian process takes too long to set up, and sees only a sample.
constexpr std::size_t most_process_rows = 2000;
/// Beyond this, a forest grows too large, and boosting takes over.
constexpr std::size_t most_forest_rows = 6000;
constexpr std::size_t forest_size = 10 * forest_folds;
constexpr std::size_t fewest_rows_to_test = 5;

/// A row for each input that has a cost, in random order.
struct Sample {
  std::vector<Input> inputs;
  /// Without the size trend, once that is known.
  std::vector<double> logs;
  std::vector<bool> is_bound;
};

// Repeats become one row: otherwise each would give away the other's cost when that is held out.
Sample sample_of(const Dataset& data, const LogScale& scale, std::uint64_t seed) {
  struct Costs {
    std::vector<double> measured;
    std::vector<double> bounds;
  };
  std::map<Input, Costs> by_input;
  for (const Dataset::Row& row : data.rows) {
    if (!row.has_cost()) continue;
    Costs& costs = by_input[row.point];
    (row.status == Status::ok ? costs.measured : costs.bounds).push_back(scale.to_log(row.value));
  }
  std::vector<const std::pair<const Input, Costs>*> order;
  order.reserve(by_input.size());
  for (const auto& entry : by_input) order.push_back(&entry);
  std::ranges::shuffle(order, Random(seed));
  Sample sample;
  for (const auto* entry : order) {
    const auto& [measured, bounds] = entry->second;
    sample.inputs.push_back(entry->first);
    sample.logs.push_back(measured.empty() ? std::ranges::max(bounds) : quantile(measured, 0.5));
    sample.is_bound.push_back(measured.empty());
  }
  return sample;
}

/// What the model believes of rows that it has not learnt from.
using HeldOut = std::vector<std::pair<std::size_t, Belief>>;

/// What the Gaussian process believes of each row, without having seen that row.
std::vector<Belief> blind_guesses(const FittedModel& model, const Sample& sample) {
  const CostFeatures encoder(model.data.variables, model.process_combinations);
  const GaussianProcess process(
      {encoder.features(), encoder.encode(model.process_inputs), model.process_targets},
      model.hyperparameters);
  std::vector<Prediction> predictions = process.leave_one_out();
  const std::vector<Input> rest(sample.inputs.begin() + std::ssize(predictions),
                                sample.inputs.end());
  const FeatureMatrix unseen = encoder.encode(rest);
  if (model.is_boosted) {
    for (const double mean : process.predict_means(unseen)) predictions.push_back({mean});
  } else {
    std::ranges::copy(process.predict(unseen), std::back_inserter(predictions));
  }
  std::vector<Belief> guesses;
  guesses.reserve(predictions.size());
  for (const Prediction& prediction : predictions) {
    guesses.push_back(process_belief(model, prediction));
  }
  return guesses;
}

HeldOut add_forest(FittedModel& model, const Sample& sample, const FeatureMatrix& rows,
                   const std::vector<Belief>& guesses, std::uint64_t seed) {
  if (rows.size() >= forest_folds) model.trees = grow_forest(rows, sample.logs, forest_size, seed);
  model.guess_share =
      0.45 * static_cast<double>(model.process_inputs.size()) / static_cast<double>(rows.size());
  HeldOut held_out;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<double> votes;
    for (std::size_t tree = 0; tree < model.trees.size(); ++tree) {
      if (is_left_out(row, tree)) votes.push_back(model.trees[tree].predict(rows[row]));
    }
    held_out.emplace_back(row, with_votes(model, guesses[row], std::move(votes)));
  }
  return held_out;
}

/// These last rows test what the others taught.
std::size_t rows_to_hold_out(std::size_t rows) { return std::min<std::size_t>(rows / 8, 2000); }

/// A network can learn from all the rows, so it takes over where it guesses better.
void try_network(FittedModel& model, const Sample& sample, std::vector<Belief>& guesses,
                 std::uint64_t seed) {
  const FeatureMatrix rows =
      CostFeatures(model.data.variables, model.process_combinations).encode(sample.inputs);
  const std::size_t learnt = rows.size() - rows_to_hold_out(rows.size());
  Network network = train_network(rows, sample.logs, learnt, seed);
  const std::vector<double> logs = network_predictions(network, rows);
  double gain = 0;
  for (std::size_t row = learnt; row < rows.size(); ++row) {
    gain += std::abs(guesses[row].logarithm - sample.logs[row]) -
            std::abs(logs[row] - sample.logs[row]);
  }
  if (!(gain > 0)) return;
  model.network = std::move(network);
  for (std::size_t row = 0; row < rows.size(); ++row) guesses[row].logarithm = logs[row];
}

HeldOut add_boosting(FittedModel& model, const Sample& sample, const FeatureMatrix& rows,
                     const std::vector<Belief>& guesses, std::uint64_t seed) {
  const std::size_t count = rows_to_hold_out(rows.size());
  std::vector<double> errors = sample.logs;
  for (std::size_t row = 0; row < rows.size(); ++row) errors[row] -= guesses[row].logarithm;
  model.trees = boost_trees(rows, errors, count, seed);
  HeldOut held_out;
  for (std::size_t row = rows.size() - count; row < rows.size(); ++row) {
    double logarithm = guesses[row].logarithm;
    for (const Tree& tree : model.trees) logarithm += tree.predict(rows[row]);
    held_out.emplace_back(row, Belief{logarithm, 1});
  }
  return held_out;
}

std::vector<HeldOutCost> calibrate(FittedModel& model, const Sample& sample,
                                   const HeldOut& held_out) {
  std::vector<HeldOutCost> costs;
  std::vector<double> misses;
  double relative_errors = 0;
  double absolute_errors = 0;
  double magnitudes = 0;
  for (const auto& [row, belief] : held_out) {
    if (sample.is_bound[row]) continue;
    misses.push_back((sample.logs[row] - belief.logarithm) / belief.doubt);
    const double trend = model.trend.at(sample.inputs[row]);
    const double truth = model.scale.to_cost(sample.logs[row] + trend);
    costs.push_back({truth, model.scale.to_cost(belief.logarithm + trend)});
    absolute_errors += std::abs(costs.back().predicted - truth);
    magnitudes += std::abs(truth);
    relative_errors += std::abs(std::expm1(belief.logarithm - sample.logs[row]));
  }
  const auto count = static_cast<double>(misses.size());
  // With few rows, the misses say little, and the model's own doubt counts, generously.
  const double own_share = std::min(1.0, 10 / std::max(count, 1.0));
  model.low_factor = model.high_factor = 2.5 * own_share * own_share;
  if (misses.size() < fewest_rows_to_test) return {};
  // The weights were fitted to all rows, so the held-out ones look a little too easy.
  const double widening = (1 + 5 / count) * (1 - own_share * own_share);
  // Only a few of a forest's trees vote on each, which makes them look a little too hard.
  const double tail = model.is_boosted ? 0.05 : 0.06;
  model.low_factor += widening * std::max(0.0, -quantile(misses, tail));
  model.high_factor += widening * std::max(0.0, quantile(misses, 1 - tail));
  // Near zero, where an objective may be, a relative error means nothing.
  model.error = model.scale.offset == 0 ? relative_errors / count
                                        : absolute_errors / std::max(magnitudes, 1e-300);
  return costs;
}

}  // namespace

TestedModel fit_and_test(Dataset data, std::uint64_t seed) {
  if (std::ranges::none_of(data.rows, &Dataset::Row::has_cost)) {
    throw Error("no configuration has a time, so there is nothing to learn from");
  }
  FittedModel model{.data = std::move(data)};
  model.scale = LogScale::for_costs(model.data);
  Sample sample = sample_of(model.data, model.scale, seed);
  model.trend = fit_size_trend(model.data.variables, sample.inputs, sample.logs);
  for (std::size_t row = 0; row < sample.logs.size(); ++row) {
    sample.logs[row] -= model.trend.at(sample.inputs[row]);
  }

  model.is_boosted = sample.logs.size() > most_forest_rows;
  const std::size_t seen = std::min(sample.logs.size(), most_process_rows);
  fit_process(model, {sample.inputs.data(), sample.inputs.data() + seen},
              {sample.logs.data(), sample.logs.data() + seen});
  std::vector<Belief> guesses = blind_guesses(model, sample);
  if (model.is_boosted) try_network(model, sample, guesses, seed);
  std::vector<double> guessed_logs;
  guessed_logs.reserve(guesses.size());
  for (const Belief& guess : guesses) guessed_logs.push_back(guess.logarithm);
  const FeatureMatrix rows = CostFeatures(model.data.variables, model.tree_combinations)
                                 .encode(sample.inputs, guessed_logs);
  std::vector<HeldOutCost> held_out =
      calibrate(model, sample,
                (model.is_boosted ? add_boosting : add_forest)(model, sample, rows, guesses, seed));
  return {std::move(model), std::move(held_out)};
}

FittedModel fit_cost_model(Dataset data, std::uint64_t seed) {
  return fit_and_test(std::move(data), seed).model;
}

}  // namespace ocltune
