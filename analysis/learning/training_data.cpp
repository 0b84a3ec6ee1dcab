#include "ocltune/analysis/learning/training_data.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "ocltune/analysis/learning/trial_row.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// For each setting of the sizes, the study that stands for the problem there.
std::map<Scope, Study> matching_studies(Problem problem, const DeviceInfo& device, Store& store) {
  const Scope own_sizes = problem.plan.sizes;
  // A built-in problem's input comes with its sizes; a problem file's data changes only by an edit.
  const bool input_may_differ =
      problem.workload != kernel_workload_name && problem.workload != command_workload_name;
  const auto is_comparable = [&](const Scope& sizes) {
    return std::ranges::equal(sizes, own_sizes, [](const auto& theirs, const auto& ours) {
      return theirs.first == ours.first &&
             (theirs.second == ours.second ||
              (is_valid_size(theirs.second) && is_valid_size(ours.second)));
    });
  };
  std::map<Scope, Study> matching;
  for (const Study& study : store.studies(problem.plan.name)) {
    if (!is_comparable(study.sizes)) continue;
    problem.plan.sizes = study.sizes;
    const Study exact = study_of(problem, device);
    if (is_same_study(study, exact)) {
      matching.insert_or_assign(study.sizes, study);
    } else if (input_may_differ && study.version == exact.version &&
               study.device.identity() == device.identity() &&
               study.device.driver == device.driver) {
      matching.try_emplace(study.sizes, study);
    }
  }
  return matching;
}

}  // namespace

bool is_valid_size(const Value& value) {
  return value.is_number() && value.number() > 0 && std::isfinite(value.number());
}

TrainingData training_data(const Recording& recording, const std::string& name,
                           const std::vector<std::string>& sizes) {
  Dataset data = dataset_of(recording.space.parameters(), recording.rows);
  std::vector<std::string> names;
  for (const Variable& variable : data.variables) names.push_back(variable.name);
  for (const std::string& size : std::set(sizes.begin(), sizes.end())) {
    const auto index = std::ranges::find(names, size) - names.begin();
    if (index == std::ssize(names)) throw unknown_name("column", size, names);
    Variable& variable = data.variables[index];
    if (const auto bad = std::ranges::find_if_not(variable.values, is_valid_size);
        bad != variable.values.end()) {
      throw Error("the size " + size + " holds " + in_quotes(bad->text()) +
                  "; a size must be a number above zero");
    }
    for (Dataset::Row& row : data.rows) {
      row.point[index] = value_of(variable, row.point[index]).number();
    }
    variable.is_size = true;
  }
  return {{.name = name, .objective = recording.objective}, std::move(data)};
}

TrainingData training_data(const Problem& problem, const DeviceInfo& device, Store& store) {
  const Space space = open_space(problem, device);
  Dataset data = dataset_of(space.parameters(), {});
  const auto is_current = [&](const Config& config) {
    return config.size() == space.parameters().size() &&
           std::ranges::all_of(space.parameters(),
                               [&](const Parameter& one) { return config.contains(one.name); });
  };
  for (const auto& [name, size] : problem.plan.sizes) {
    if (is_valid_size(size)) data.variables.push_back({.name = name, .is_size = true});
  }
  for (const auto& [sizes, study] : matching_studies(problem, device, store)) {
    const Objective objective(problem, constants_of(sizes, device));
    const std::vector<Trial> trials = store.trials(study);
    objective.require_metrics(trials);
    for (const Trial& trial : trials) {
      if (!is_current(trial.config)) continue;
      add_trial(data, problem, objective, trial, sizes);
    }
  }
  if (data.rows.empty()) {
    throw Error("the store holds no trials of " + problem.plan.name + ", as it is now, on " +
                device.name + "; measure some with: ocltune tune " + problem.origin +
                " --goal model");
  }
  Subject subject{
      .name = problem.plan.name,
      .plan =
          Plan{.name = problem.plan.name, .sizes = problem.plan.sizes, .space = problem.plan.space},
      .device = device.name,
      .device_properties = device.properties};
  if (problem.objective) subject.objective = problem.objective->text();
  return {std::move(subject), std::move(data)};
}

}  // namespace ocltune
