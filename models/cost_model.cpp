#include "ocltune/models/cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

constexpr double warp_power = -0.3;

// Guessing too high costs more relative error than guessing too low, so low votes weigh more.
double least_relative_error(std::vector<double> logs) {
  std::ranges::sort(logs);
  std::vector<double> running;
  double total = 0;
  for (const double logarithm : logs) running.push_back(total += std::exp(logs[0] - logarithm));
  return logs[std::ranges::lower_bound(running, total / 2) - running.begin()];
}

}  // namespace

Warp Warp::for_logs(const std::vector<double>& logs) {
  Warp warp{.origin = quantile(logs, 0.5), .ceiling = std::ranges::max(logs) + 1};
  std::vector<double> powers;
  powers.reserve(logs.size());
  for (const double logarithm : logs) powers.push_back(warp.apply(logarithm));
  warp.mean = mean_of(powers);
  // A few rows that happen to agree do not show that all will.
  const auto count = static_cast<double>(logs.size());
  warp.deviation = std::sqrt(variance_of(powers) + 1 / (count * count));
  return warp;
}

double Warp::apply(double logarithm) const {
  return (std::expm1(warp_power * (logarithm - origin)) / warp_power - mean) / deviation;
}

double Warp::undo(double target) const {
  const double rise = warp_power * (target * deviation + mean);
  return rise > -1 ? std::min(ceiling, origin + std::log1p(rise) / warp_power) : ceiling;
}

double Warp::stretch(double logarithm) const {
  return deviation * std::exp(-warp_power * (logarithm - origin));
}

Belief process_belief(const FittedModel& model, const Prediction& prediction) {
  const double logarithm = model.warp.undo(prediction.mean);
  const double variance = prediction.variance + model.hyperparameters.noise_variance;
  return {logarithm, std::sqrt(variance) * model.warp.stretch(logarithm)};
}

Belief with_votes(const FittedModel& model, const Belief& guess, std::vector<double> votes) {
  if (votes.empty()) return guess;
  const double spread = variance_of(votes);
  const double voted = least_relative_error(std::move(votes));
  // Where the two disagree widely there is a cliff, and the smooth guess lies between its sides.
  const double gap = voted - guess.logarithm;
  return {std::lerp(voted, guess.logarithm, model.guess_share / (1 + 8 * gap * gap)),
          std::sqrt(guess.doubt * guess.doubt / 4 + spread)};
}

CostModel::CostModel(FittedModel fitted)
    : fitted_(std::move(fitted)),
      process_features_(variables(), fitted_.process_combinations),
      tree_features_(variables(), fitted_.tree_combinations),
      process_({process_features_.features(), process_features_.encode(fitted_.process_inputs),
                fitted_.process_targets},
               fitted_.hyperparameters),
      size_doubt_(fitted_.data, fitted_.trend) {}

std::vector<Belief> CostModel::beliefs(const std::vector<Input>& inputs, bool with_doubt) const {
  constexpr std::size_t chunk = 1024;
  std::vector<Belief> all;
  for (std::size_t first = 0; first < inputs.size(); first += chunk) {
    const std::vector<Input> part(inputs.data() + first,
                                  inputs.data() + std::min(first + chunk, inputs.size()));
    const FeatureMatrix encoded = process_features_.encode(part);
    std::vector<Prediction> predictions;
    if (with_doubt && !fitted_.is_boosted) {
      predictions = process_.predict(encoded);
    } else if (fitted_.network.empty()) {
      for (const double mean : process_.predict_means(encoded)) predictions.push_back({mean});
    }
    std::vector<double> guesses;
    if (!fitted_.network.empty()) guesses = network_predictions(fitted_.network, encoded);
    for (const Prediction& prediction : predictions) {
      guesses.push_back(all.emplace_back(process_belief(fitted_, prediction)).logarithm);
    }
    const FeatureMatrix rows = tree_features_.encode(part, guesses);
    if (fitted_.is_boosted) {
      const std::vector<double> corrections = summed_predictions(fitted_.trees, rows);
      all.resize(first + part.size());
      for (std::size_t i = 0; i < part.size(); ++i)
        all[first + i] = {guesses[i] + corrections[i], 1};
      continue;
    }
    std::vector<std::vector<double>> votes(part.size());
    for (const Tree& tree : fitted_.trees) {
      for (std::size_t i = 0; i < part.size(); ++i) votes[i].push_back(tree.predict(rows[i]));
    }
    for (std::size_t i = 0; i < part.size(); ++i) {
      all[first + i] = with_votes(fitted_, all[first + i], std::move(votes[i]));
    }
  }
  return all;
}

std::vector<double> CostModel::predict_logs(const std::vector<Input>& inputs) const {
  std::vector<double> logs;
  for (const Belief& belief : beliefs(inputs, false)) {
    logs.push_back(belief.logarithm + fitted_.trend.at(inputs[logs.size()]));
  }
  return logs;
}

std::vector<Estimate> CostModel::predict(const std::vector<Input>& inputs) const {
  std::vector<Estimate> estimates;
  for (const Belief& belief : beliefs(inputs, true)) {
    const Input& input = inputs[estimates.size()];
    const double centre = belief.logarithm + fitted_.trend.at(input);
    const double size_doubt = size_doubt_.at(input);
    estimates.push_back(
        {fitted_.scale.to_cost(centre),
         fitted_.scale.to_cost(centre - std::hypot(fitted_.low_factor * belief.doubt, size_doubt)),
         fitted_.scale.to_cost(centre +
                               std::hypot(fitted_.high_factor * belief.doubt, size_doubt))});
  }
  return estimates;
}

}  // namespace ocltune
