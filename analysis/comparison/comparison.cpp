#include "ocltune/analysis/comparison/comparison.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "ocltune/base/statistics.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/early_failures.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/trial_history.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

/// Devices take turns, so that a change in the machine's speed falls on all of them.
constexpr int most_turns = 4;
constexpr double turn_ms = 400;
constexpr double time_for_further_turns_ms = 2000;

/// A device on its way to a row. Its samples of one round share an index.
struct Entrant {
  ComparisonRow row;
  TuneSettings settings;
  Config default_config;
  bool met_mistake = false;
  std::unique_ptr<WorkerPool> pool;
  std::vector<double> compute_ms;
  std::vector<double> total_ms;
  std::vector<double> host_ms;
};

/// The best for exactly these sizes, this device and this driver, while the problem still allows
/// it.
std::optional<BestEntry> stored_best(const Problem& problem, const DeviceInfo& device,
                                     Store& store) {
  std::optional<BestEntry> best;
  for (BestEntry& entry : current_bests(problem, stored_bests(problem, store))) {
    if (!best && entry.plan.sizes == problem.plan.sizes &&
        entry.device.identity() == device.identity() && entry.device.driver == device.driver) {
      best = std::move(entry);
    }
  }
  if (!best) return std::nullopt;
  const Space space = open_space(problem, device);
  if (problem.plan.stated_default) {
    best->default_config =
        default_config(problem.plan, space, constants_of(problem.plan.sizes, device));
    if (best->config == best->default_config) return best;
  }
  return is_in_space(space, best->config) ? best : std::nullopt;
}

std::string failure_text(const Trial& trial) {
  return to_text(trial.config) + " ended with " + std::string(status_name(trial.status)) + ": " +
         failure_cause(trial);
}

void find_best(const Problem& problem, Store& store, Entrant& entrant) {
  std::optional<BestEntry> best =
      stored_best(problem, describe_for(problem, *entrant.row.device), store);
  if (!best) {
    Problem unswept = problem;
    unswept.shapes.clear();
    const TuneResult result = tune(unswept, entrant.settings);
    if (result.end == TuneEnd::interrupted) throw Cancelled();
    if (result.end == TuneEnd::device_lost) throw DeviceLost(result.cause);
    entrant.row.tuned_now = true;
    best = result.best;
    if (!best) {
      entrant.row.failure = "no valid configuration";
      if (!result.trials.empty()) entrant.row.failure += "; " + failure_text(result.trials.front());
      return;
    }
  }
  entrant.row.config = best->config;
  entrant.default_config = best->default_config;
}

/// Gives the sizes that it has tuned. Where it fails, each size's own tuning will say why.
std::set<Scope> sweep_untuned(const std::vector<Problem>& problems, const Device& device,
                              TuneSettings settings) {
  Problem swept = problems.front();
  swept.shapes.clear();
  std::set<Scope> tuned;
  try {
    Store store(settings.store);
    for (const Problem& problem : problems) {
      if (!stored_best(problem, describe_for(problem, device), store)) {
        swept.shapes.push_back({problem.plan.sizes});
      }
    }
    const std::size_t count = swept.shapes.size();
    if (count < 2) return tuned;
    settings.pool.device = std::to_string(device.index);
    settings.most_configs = count;
    if (auto& trials = settings.budget.trials) *trials *= count;
    if (auto& seconds = settings.budget.seconds) *seconds *= static_cast<double>(count);
    const TuneResult result = tune(swept, settings);
    if (result.end == TuneEnd::interrupted) throw Cancelled();
    for (const SweptShape& shape : result.sweep.value().shapes) tuned.insert(shape.shape.sizes);
  } catch (const Error&) {
    tuned.clear();
  }
  return tuned;
}

void take_turn(const Problem& problem, Entrant& entrant) {
  if (!entrant.pool) {
    entrant.settings.pool.workers = 1;
    entrant.pool = std::make_unique<WorkerPool>(problem, entrant.settings.pool);
  }
  const Reply reply = entrant.pool->ask({.task = Request::Task::compare,
                                         .configs = {entrant.row.config},
                                         .default_config = entrant.default_config,
                                         .seed = entrant.settings.seed,
                                         .time_limit_ms = turn_ms});
  refuse_faulty_problem(problem, entrant.default_config, reply);
  if (reply.trial.status != Status::ok) {
    entrant.row.failure = "its best fails now, so tune it again; " + failure_text(reply.trial);
    return;
  }
  entrant.row.deviation = reply.deviation;
  const std::vector<Measurement>& runs = reply.rounds.front();
  for (std::size_t round = 0; round < runs.size(); ++round) {
    entrant.compute_ms.push_back(runs[round].time_ms);
    entrant.total_ms.push_back(runs[round].time_ms + reply.overhead_ms.at(round));
  }
  entrant.host_ms.insert(entrant.host_ms.end(), reply.host_ms.begin(), reply.host_ms.end());
}

/// Runs `step` for each device that has not failed. One device's failure spares the others.
void for_each_working(std::vector<Entrant>& entrants, const std::function<void(Entrant&)>& step) {
  for (Entrant& entrant : entrants) {
    try {
      if (entrant.row.has_times()) step(entrant);
    } catch (const Error& error) {
      entrant.row.failure = error.what();
      entrant.met_mistake = true;
    } catch (const DeviceLost& lost) {
      entrant.row.failure = lost.what();
    }
  }
  if (std::ranges::all_of(entrants, &Entrant::met_mistake)) {
    throw Error(entrants.front().row.failure);
  }
}

/// The value is the ratio of the two times that are shown. The interval comes from the rounds.
Speedup speedup_against(double baseline_ms, const std::vector<double>& baseline_rounds_ms,
                        const std::vector<double>& rounds_ms) {
  const Speedup paired = speedup_over(rounds_ms, baseline_rounds_ms);
  const double value = baseline_ms / median(rounds_ms);
  return {value, std::min(paired.low, value), std::max(paired.high, value)};
}

void add_rows(const std::vector<Entrant>& entrants, Comparison& comparison) {
  std::vector<double> host_ms;
  const Entrant* cpu = nullptr;
  for (const Entrant& entrant : entrants) {
    if (!entrant.row.has_times()) continue;
    host_ms.insert(host_ms.end(), entrant.host_ms.begin(), entrant.host_ms.end());
    if (cpu == nullptr && entrant.row.device->info.is_cpu()) cpu = &entrant;
  }
  if (!host_ms.empty()) {
    const ComparedTime time{median(host_ms), Speedup{}};
    comparison.rows.push_back({.name = "host baseline", .compute = time, .total = time});
    // The plain code is the reference.
    comparison.rows.back().deviation.emplace();
    comparison.baseline = 0;
  } else if (cpu != nullptr) {
    comparison.baseline = static_cast<std::size_t>(cpu - entrants.data());
  }
  for (const Entrant& entrant : entrants) {
    ComparisonRow& row = comparison.rows.emplace_back(entrant.row);
    if (!row.has_times()) continue;
    const auto summary = [&](std::vector<double> Entrant::*rounds_ms) {
      ComparedTime time{median(entrant.*rounds_ms)};
      if (!entrant.host_ms.empty()) {
        time.speedup = speedup_against(median(host_ms), entrant.host_ms, entrant.*rounds_ms);
      } else if (cpu != nullptr) {
        time.speedup = speedup_over(entrant.*rounds_ms, cpu->*rounds_ms);
      }
      return time;
    };
    row.compute = summary(&Entrant::compute_ms);
    row.total = summary(&Entrant::total_ms);
  }
}

}  // namespace

Comparison compare(const Problem& problem, const std::vector<Device>& devices,
                   const TuneSettings& settings) {
  if (!problem.traits.uses_device) {
    throw Error(problem.origin + ": a 'command' runs on no OpenCL device, so none can be compared");
  }
  if (devices.empty()) throw Error("name at least one device to compare");
  Store store(settings.store);
  std::vector<Entrant> entrants;
  for (const Device& device : devices) {
    entrants.push_back({{.name = device.info.name, .device = device}, settings});
    entrants.back().settings.pool.device = std::to_string(device.index);
  }
  for_each_working(entrants, [&](Entrant& entrant) { find_best(problem, store, entrant); });

  const Stopwatch clock;
  const double enough_ms = time_for_further_turns_ms * static_cast<double>(entrants.size());
  for (int turn = 0; turn < most_turns && clock.elapsed_ms() < enough_ms; ++turn) {
    for_each_working(entrants, [&](Entrant& entrant) { take_turn(problem, entrant); });
  }

  Comparison comparison{problem.plan.sizes};
  add_rows(entrants, comparison);
  return comparison;
}

std::vector<Comparison> compare_sizes(const std::vector<Problem>& problems,
                                      const std::vector<Device>& devices,
                                      const TuneSettings& settings,
                                      const std::function<void(const Problem&)>& on_size) {
  std::map<std::size_t, std::set<Scope>> tuned;
  for (const Device& device : devices) {
    if (problems.front().traits.uses_device)
      tuned[device.index] = sweep_untuned(problems, device, settings);
  }
  std::vector<Comparison> comparisons;
  for (const Problem& problem : problems) {
    on_size(problem);
    for (ComparisonRow& row : comparisons.emplace_back(compare(problem, devices, settings)).rows) {
      if (row.device && tuned[row.device->index].contains(problem.plan.sizes)) row.tuned_now = true;
    }
  }
  return comparisons;
}

const ComparisonRow* fastest_row(const Comparison& comparison, Timing timing) {
  const ComparisonRow* fastest = nullptr;
  for (const ComparisonRow& row : comparison.rows) {
    if (row.has_times() &&
        (fastest == nullptr || (row.*timing).time_ms < (fastest->*timing).time_ms)) {
      fastest = &row;
    }
  }
  return fastest;
}

}  // namespace ocltune
