#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ocltune/analysis/comparison/variants.hpp"
#include "ocltune/analysis/learning/trial_row.hpp"
#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/base/command_template.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/deployment.hpp"
#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"

namespace ocltune::report {
namespace {

std::vector<BestEntry> bests_at_its_sizes(const Problem& problem, Store& store) {
  std::vector<BestEntry> stored = stored_bests(problem, store);
  std::erase_if(stored,
                [&](const BestEntry& best) { return best.plan.sizes != problem.plan.sizes; });
  std::vector<BestEntry> bests = current_bests(problem, stored);
  if (bests.empty()) {
    // No option of a report names a portable tuning.
    bests = bests_and_trade_offs(problem, stored);
    std::erase_if(bests, [&](const BestEntry& best) {
      return !is_same_goal(best.objective, goal_text(problem, /*is_portable=*/true));
    });
  }
  std::ranges::stable_sort(bests, std::greater(), &BestEntry::measured_at);
  return bests;
}

/// A problem that states no goal, and has a front but no plain best, with that front's goal.
std::optional<Problem> as_last_tuned(const Problem& problem, const DeviceInfo& device,
                                     Store& store) {
  if (!goal_text(problem).empty() || !bests_at_its_sizes(problem, store).empty())
    return std::nullopt;
  for (const BestEntry& best : bests_and_trade_offs(problem, stored_bests(problem, store))) {
    if (best.plan.sizes != problem.plan.sizes || !is_same_device(best.device, device)) continue;
    Problem tuned = problem;
    try {
      set_goal(tuned, objectives_of(best), {});
      if (!best.requirement.empty()) set_goal(tuned, {}, {best.requirement});
    } catch (const Error&) {
      // The objectives of a portable tuning name their devices.
      continue;
    }
    return tuned;
  }
  return std::nullopt;
}

Problem at_reported_sizes(Problem problem, Store& store) {
  std::optional<Scope> largest;
  for (const BestEntry& best : current_bests(problem, stored_bests(problem, store))) {
    const Scope& sizes = best.plan.sizes;
    if (sizes == problem.plan.sizes) return problem;
    if (best.serves && names_of(sizes) == names_of(problem.plan.sizes) &&
        (!largest || volume_of(sizes) > volume_of(*largest))) {
      largest = sizes;
    }
  }
  if (largest) problem.plan.sizes = *largest;
  return problem;
}

Error nothing_stored(const Problem& problem, Store& store) {
  std::set<std::string> other_sizes;
  for (const Study& study : store.studies(problem.plan.name)) {
    if (study.version == study_of(problem, study.device).version) {
      other_sizes.insert(to_text(study.sizes));
    }
  }
  for (const BestEntry& best : current_bests(problem, stored_bests(problem, store))) {
    other_sizes.insert(to_text(best.plan.sizes));
  }
  other_sizes.erase(to_text(problem.plan.sizes));
  std::string message = "the store holds no results of " + problem.plan.name + " as it now is";
  if (!problem.plan.sizes.empty()) message += ", at " + to_text(problem.plan.sizes);
  message += "; tune it first";
  if (!other_sizes.empty()) {
    message +=
        fmt::format(", or choose with --size or --input from: {}", fmt::join(other_sizes, "; "));
  }
  return Error(message);
}

class Gathering {
 public:
  Gathering(const Problem& problem, const DeviceInfo& device, Store& store)
      : problem_(problem),
        constants_(constants_of(problem.plan.sizes, device)),
        space_(open_space(problem, device)),
        objective_(problem, constants_),
        stated_default_(default_config(problem.plan, space_, constants_)),
        report_{.name = problem.plan.name,
                .device = device,
                .sizes = problem.plan.sizes,
                .bests = bests_at_its_sizes(problem, store)} {
    if (problem.objective) report_.objective = problem.objective->text();
    for (BestEntry& best : current_bests(problem, stored_bests(problem, store))) {
      if (is_same_device(best.device, device) && best.device.driver == device.driver &&
          names_of(best.plan.sizes) == names_of(problem.plan.sizes)) {
        report_.bests_by_size.push_back(std::move(best));
      }
    }
    std::ranges::sort(report_.bests_by_size, {},
                      [](const BestEntry& best) -> const Scope& { return best.plan.sizes; });
    add_trials(store.trials(study_of(problem, device)));
  }

  Report finish() && {
    if (const BestEntry* best = stored_best()) {
      report_.winner = landmark(best->config, best->time_ms);
      report_.untuned = landmark(best->default_config, best->default_time_ms);
      report_.speedup = best->speedup;
      report_.front = best->front;
      if (report_.trials.empty()) {
        report_.cautions.emplace_back(
            "The store holds no trials for this device and input: the best was imported, or tuned "
            "on other data.");
      }
    } else {
      name_leader();
    }
    if (!problem_.requirements.empty()) {
      report_.cautions.push_back("Only a configuration that meets " + requirement_text(problem_) +
                                 " can win.");
    }
    if (report_.winner) describe_winner(report_.winner->config);
    return std::move(report_);
  }

 private:
  bool may_run(const Config& config) const {
    return config == stated_default_ || is_in_space(space_, config);
  }

  void add_trials(std::vector<Trial> trials) {
    const std::size_t outside =
        std::erase_if(trials, [&](const Trial& trial) { return !may_run(trial.config); });
    if (outside > 0) {
      report_.cautions.push_back(fmt::format(
          "Stored trials that the problem no longer allows are left out: {}.", outside));
    }
    objective_.require_metrics(trials);
    report_.data = dataset_of(space_.parameters(), {});
    for (const Trial& trial : trials) add_trial(report_.data, problem_, objective_, trial, {});
    sort_levels(report_.data);
    if (has_trade_offs(problem_)) {
      for (const Trial& trial : trials) report_.scores.push_back(objective_.all_scores(trial));
    }
    report_.trials = std::move(trials);
  }

  std::optional<std::size_t> row_of(const Config& config) const {
    const auto found = std::ranges::find(report_.trials, config, &Trial::config);
    if (found == report_.trials.end()) return std::nullopt;
    return found - report_.trials.begin();
  }

  /// While it is still part of the problem, and not known to be wrong.
  const BestEntry* stored_best() const {
    for (const BestEntry& best : report_.bests) {
      const std::optional<std::size_t> row = row_of(best.config);
      if (is_same_device(best.device, *report_.device) &&
          best.device.driver == report_.device->driver && may_run(best.config) &&
          !(row && report_.data.rows[*row].has_failed())) {
        return &best;
      }
    }
    return nullptr;
  }

  /// A time from the finals comes before the trial's.
  Landmark landmark(const Config& config, std::optional<double> time_ms = std::nullopt) const {
    Landmark mark{.config = config, .time_ms = time_ms, .row = row_of(config)};
    if (mark.row && !time_ms) mark.time_ms = report_.trials[*mark.row].time_ms;
    if (!mark.time_ms) return mark;
    if (!problem_.objective) {
      mark.value = mark.time_ms;
    } else if (!problem_.traits.reports_metrics) {
      mark.value = objective_.score(config, *mark.time_ms);
    } else if (mark.row && is_measured(report_.data.rows[*mark.row])) {
      // Only the trial has a command's metrics.
      mark.value = report_.data.rows[*mark.row].value;
    }
    return mark;
  }

  void name_leader() {
    report_.untuned = landmark(stated_default_);
    std::optional<std::tuple<bool, double, std::size_t>> leader;
    for (std::size_t row = 0; row < report_.trials.size(); ++row) {
      if (!is_measured(report_.data.rows[row]) ||
          !objective_.meets_requirements(report_.trials[row]))
        continue;
      const bool is_unchecked = !problem_.check_sizes.empty() && !report_.trials[row].verified;
      const std::tuple own(is_unchecked, report_.data.rows[row].value, row);
      leader = std::min(leader.value_or(own), own);
    }
    if (!leader) return;
    const auto [is_unchecked, value, row] = *leader;
    report_.winner = landmark(report_.trials[row].config);
    report_.cautions.emplace_back(
        "No run has confirmed a winner, so this is the best trial so far. ocltune tune resumes "
        "from these trials.");
    if (is_unchecked) report_.cautions.emplace_back("It has not been checked at the check_sizes.");
  }

  void describe_winner(const Config& config) {
    const Plan& plan = problem_.plan;
    const Scope scope = full_scope(plan.space, constants_, config);
    std::vector<PasteLine>& lines = report_.paste_lines;
    if (problem_.workload == command_workload_name) {
      const auto command = parse_json(problem_.description).get<std::vector<std::string>>();
      lines.push_back({"Run, in the problem's folder", shell_line(fill_holes(command, scope))});
    } else if (const DeploymentHooks* hooks = deployment_hooks(problem_)) {
      lines = {{"Export with", "ocltune export -o bests.json"}, {"Apply with", hooks->usage}};
    } else {
      Config launch_only = config;
      std::erase_if(launch_only, [&](auto& one) { return !plan.launch_only.contains(one.first); });
      lines = {{"Build with", build_options(plan, scope)}, {"Launch with", to_text(launch_only)}};
      std::erase_if(lines, [](const PasteLine& line) { return line.text.empty(); });
    }
    const BestEntry* best = stored_best();
    if (!problem_.outputs_checked || (best != nullptr && is_unchecked_kernel(*best))) {
      report_.cautions.emplace_back("Outputs were not checked, so the winner may be wrong.");
    } else if (problem_.default_is_reference) {
      report_.cautions.emplace_back(
          "Results were checked against the default configuration, as the problem gives no "
          "reference.");
    }
    if (states_counts(problem_)) report_.work = work_of(problem_, *report_.device, config);
  }

  const Problem& problem_;
  Scope constants_;
  Space space_;
  Objective objective_;
  Config stated_default_;
  Report report_;
};

}  // namespace

std::vector<DeviceInfo> devices_with_results(const Problem& asked, Store& store) {
  const Problem problem = at_reported_sizes(asked, store);
  std::vector<DeviceInfo> devices;
  for (const Study& study : store.studies(problem.plan.name)) {
    if (is_same_study(study, study_of(problem, study.device))) devices.push_back(study.device);
  }
  for (const BestEntry& best : bests_and_trade_offs(problem, stored_bests(problem, store))) {
    if (best.plan.sizes == problem.plan.sizes) devices.push_back(best.device);
  }
  if (devices.empty()) throw nothing_stored(problem, store);
  return devices;
}

Report report_of(const Problem& problem, const DeviceInfo& device, Store& store) {
  if (const auto tuned = as_last_tuned(problem, device, store))
    return Gathering(*tuned, device, store).finish();
  return Gathering(at_reported_sizes(problem, store), device, store).finish();
}

}  // namespace ocltune::report
