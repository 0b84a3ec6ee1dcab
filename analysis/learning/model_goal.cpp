#include "ocltune/analysis/learning/model_goal.hpp"

#include <algorithm>

#include "ocltune/models/cost_model.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/search/accuracy_strategy.hpp"

namespace ocltune {
namespace {

/// With fewer, a low error may be luck.
constexpr std::size_t fewest_trials_to_stop = 24;
constexpr std::size_t default_budget_with_target = 2000;

std::optional<double> model_error(const Problem& problem, const DeviceInfo& device,
                                  const std::vector<Trial>& trials, std::uint64_t seed) {
  const Space space = open_space(problem, device);
  const Objective objective(problem, constants_of(problem.plan.sizes, device));
  std::vector<Observation> observations;
  for (const Trial& trial : trials) {
    const auto seen = observe(space, trial, [&](const Trial& one) { return objective.score(one); });
    if (seen) observations.push_back(*seen);
  }
  Dataset data = dataset_of(space.parameters(), observations);
  if (std::ranges::none_of(data.rows, &Dataset::Row::has_cost)) return std::nullopt;
  return fit_cost_model(std::move(data), seed).error;
}

}  // namespace

ModelGoalResult tune_for_model(const Problem& problem, TuneSettings settings,
                               std::optional<double> target_error) {
  settings.cut_short = false;
  if (settings.strategy == "model" && !settings.make_strategy) {
    settings.make_strategy = make_accuracy_strategy;
  }
  DeviceInfo device;
  std::string identity;
  settings.on_progress = [&device, &identity,
                          report = settings.on_progress](const Progress& progress) {
    // With several kinds of device, this tells whose trials is_enough gets next.
    if (progress.device.identity() != identity) {
      device = progress.device;
      identity = device.identity();
    }
    if (report) report(progress);
  };
  std::map<std::string, std::optional<double>> errors;
  std::map<std::string, std::size_t> next_checks;
  if (target_error) {
    if (!settings.budget.trials && !settings.budget.seconds && settings.strategy != "exhaustive") {
      settings.budget.trials = default_budget_with_target;
    }
    settings.is_enough = [&](const std::vector<Trial>& trials) {
      const auto measured = std::ranges::count(trials, Status::ok, &Trial::status);
      std::size_t& next_check =
          next_checks.try_emplace(identity, fewest_trials_to_stop).first->second;
      if (static_cast<std::size_t>(measured) < next_check) return false;
      next_check = measured + std::max<std::size_t>(settings.batch, measured / 8);
      const std::optional<double> error = errors[identity] =
          model_error(problem, device, trials, settings.seed);
      return error && *error <= *target_error;
    };
  }
  TuneResult result = tune(problem, settings);
  std::optional<double> error = errors[result.device.identity()];
  if (result.end == TuneEnd::interrupted) {
    error.reset();
  } else if (result.end != TuneEnd::enough) {
    error = model_error(problem, result.device, result.trials, settings.seed);
  }
  return {std::move(result), error};
}

}  // namespace ocltune
