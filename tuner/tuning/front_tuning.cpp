#include "ocltune/tuner/tuning/front_tuning.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/base/statistics.hpp"
#include "ocltune/measure/pool/scheduler.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/search/front/pareto.hpp"
#include "ocltune/search/sequence_strategy.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/tuning/device_search.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

/// The row whose largest loss against the best of an objective is the smallest.
std::size_t least_regret(const ScoreRows& rows) {
  std::vector<double> regrets(rows.size());
  for (const std::vector<double>& other : rows) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
      for (std::size_t objective = 0; objective < other.size(); ++objective) {
        regrets[index] = std::max(regrets[index], lead(other[objective], rows[index][objective]));
      }
    }
  }
  return static_cast<std::size_t>(std::ranges::min_element(regrets) - regrets.begin());
}

/// A configuration with its scores on all devices, and what each of them measured.
struct Member {
  Config config;
  std::vector<double> scores;
  /// Empty before the finals.
  std::vector<FinalsResult> finals;
};

ScoreRows scores_of(const std::vector<Member>& members) {
  ScoreRows rows;
  for (const Member& member : members) rows.push_back(member.scores);
  return rows;
}

std::vector<Member> front_of(const std::vector<Member>& candidates) {
  std::vector<Member> front;
  for (const std::size_t index : pareto_front(scores_of(candidates)))
    front.push_back(candidates[index]);
  return front;
}

class FrontTuning {
 public:
  FrontTuning(const Problem& problem, const TuneSettings& settings, Store& store,
              const std::vector<WorkerPool*>& pools, const Stopwatch& clock)
      : problem_(problem),
        settings_(settings),
        device_settings_(settings),
        store_(store),
        clock_(clock) {
    device_settings_.cut_short = false;
    if (settings.portable) {
      // On its own, a device only settles its default.
      device_settings_.make_strategy = [](const Space&, const SearchSettings&) {
        return std::make_unique<SequenceStrategy>([] { return std::nullopt; });
      };
    }
    for (WorkerPool* pool : pools)
      devices_.emplace_back(problem, device_settings_, store, *pool, clock);
  }

  TuneResult run() {
    std::optional<std::vector<Member>> front;
    const auto phases = [&] {
      search();
      common_.search_ms = clock_.elapsed_ms();
      front = hold_finals();
    };
    run_phases(phases, clock_, common_);
    const bool is_final = front.has_value();
    if (!is_final) front = front_so_far();
    common_.finals_ms = clock_.elapsed_ms() - common_.search_ms;
    TuneResult result = conclude(0, *front, is_final);
    for (std::size_t device = 1; device < devices_.size(); ++device) {
      result.other_kinds.push_back(conclude(device, *front, is_final));
    }
    return result;
  }

 private:
  void search() {
    for (DeviceSearch& device : devices_) {
      device.search.report(Progress::Phase::starting);
      device.search.run(std::nullopt);
      common_.end = device.search.end();
      if (common_.end == TuneEnd::one_cause) common_.cause = device.search.common_cause();
      if (common_.end == TuneEnd::one_cause) return;
    }
    if (settings_.portable)
      common_.end = search_jointly(problem_, settings_, store_, devices_, clock_);
    for (DeviceSearch& device : devices_) {
      device.search.repeat_due_trials();
      device.history.objective().require_score(device.history.trials());
    }
  }

  /// By the search's measurements.
  std::vector<Member> searched_front(bool needs_verified) const {
    std::vector<Member> candidates;
    for (const Trial& trial : devices_.front().history.trials()) {
      const Config& config = trial.config;
      const std::optional<Scores> scores = joint_scores(devices_, config);
      const auto rules_it_out = [&](const DeviceSearch& device) {
        return device.history.is_doubted(config) ||
               (needs_verified && !device.history.find(config)->verified) ||
               (device.finals &&
                (device.finals->has_rejected(config) || device.finals->broke_requirement(config)));
      };
      if (scores && scores->meets_requirements && std::ranges::none_of(devices_, rules_it_out)) {
        candidates.push_back({config, scores->values});
      }
    }
    return front_of(candidates);
  }

  std::vector<Member> front_so_far() {
    for (DeviceSearch& device : devices_) {
      device.history.withdraw_doubted();
      for (const Trial& trial : device.sanitizer.failures()) {
        if (device.history.find(trial.config) != nullptr) device.history.record(trial);
      }
    }
    return searched_front(/*needs_verified=*/true);
  }

  std::size_t knee(const std::vector<Member>& front) const {
    return settings_.portable ? least_regret(scores_of(front)) : knee_of(scores_of(front));
  }

  std::vector<Member> hold_finals() {
    const std::optional<double> seconds = devices_.front().search.budget().seconds;
    const double left_ms = seconds ? 1000 * *seconds - clock_.elapsed_ms() : HUGE_VAL;
    for (DeviceSearch& device : devices_) {
      device.search.report(Progress::Phase::finals);
      device.finals.emplace(problem_, device.history, device.pool, device.sanitizer,
                            Finals::Settings{device.search.default_config(), std::nullopt,
                                             settings_.seed, left_ms, common_.search_ms});
    }
    while (true) {
      const std::vector<Member> front = searched_front(/*needs_verified=*/false);
      if (front.empty()) return {};
      const std::optional<std::vector<Config>> confirmed = confirm(front);
      if (!confirmed) continue;
      common_.unverified_members = front.size() - confirmed->size();
      if (const auto timed = time_members(*confirmed)) return front_of(*timed);
    }
  }

  /// The knee and each objective's best come first, and the others while a time budget lasts.
  /// Nothing if one fails.
  std::optional<std::vector<Config>> confirm(const std::vector<Member>& front) {
    std::vector<Config> batch = {front[knee(front)].config};
    for (std::size_t objective = 0; objective < front.front().scores.size(); ++objective) {
      const auto best = std::ranges::min_element(
          front, {}, [&](const Member& member) { return member.scores[objective]; });
      if (std::ranges::count(batch, best->config) == 0) batch.push_back(best->config);
    }
    std::vector<Config> waiting;
    for (const Member& member : front) {
      if (std::ranges::count(batch, member.config) == 0) waiting.push_back(member.config);
    }
    // What there is time for should be spread over the front.
    std::ranges::shuffle(waiting, Random(settings_.seed));
    std::vector<Config> confirmed;
    while (!batch.empty()) {
      for (DeviceSearch& device : devices_) {
        if (!device.finals->confirm(batch)) return std::nullopt;
      }
      std::ranges::move(batch, std::back_inserter(confirmed));
      batch.clear();
      const DeviceSearch& first = devices_.front();
      while (!waiting.empty() && batch.size() < first.pool.size() && first.finals->ms_left() > 0) {
        batch.push_back(std::move(waiting.back()));
        waiting.pop_back();
      }
    }
    return confirmed;
  }

  std::optional<std::vector<Member>> time_members(const std::vector<Config>& configs) {
    std::vector<Member> members(configs.size());
    for (DeviceSearch& device : devices_) {
      std::optional<std::vector<FinalsResult>> results = device.finals->time_members(configs);
      if (!results) return std::nullopt;
      const Objective& objective = device.history.objective();
      for (std::size_t index = 0; index < configs.size(); ++index) {
        Trial& typical = (*results)[index].winner->typical;
        if (!objective.all_scores(typical)) typical = *device.history.find(configs[index]);
        members[index].config = configs[index];
        std::ranges::copy(objective.all_scores(typical).value().values,
                          std::back_inserter(members[index].scores));
        members[index].finals.push_back(std::move((*results)[index]));
      }
    }
    return members;
  }

  Front front_on(std::size_t device, const std::vector<Member>& members) const {
    Front front;
    for (const DeviceSearch& each : devices_) {
      for (const Expression& objective : objectives_of(problem_)) {
        front.objectives.push_back(objective.text() +
                                   (settings_.portable ? " on " + each.pool.device().name : ""));
      }
    }
    for (const auto& [config, scores, finals] : members) {
      FrontMember& member = front.members.emplace_back(
          finals.empty() ? member_of(*devices_[device].history.find(config))
                         : member_of(finals[device]));
      member.scores = scores;
      if (!finals.empty()) member.time_ms = finals[device].winner->typical.time_ms.value();
    }
    return front;
  }

  TuneResult conclude(std::size_t index, const std::vector<Member>& members, bool is_final) {
    const DeviceSearch& device = devices_[index];
    TuneResult result = common_;
    result.device = device.pool.device();
    result.budget = device.search.budget();
    result.trials = device.history.trials();
    result.worker_time = device.pool.time_spent();
    result.workers = device.pool.reports();
    BestEntry entry = blank_entry(problem_, result.device);
    entry.objective = goal_text(problem_, settings_.portable);
    entry.default_config = device.search.default_config();
    if (const Trial* trial = device.history.find(entry.default_config))
      result.default_trial = *trial;
    if (members.empty()) {
      if (is_final && !result.trials.empty()) store_.remove_best(entry);
      return result;
    }
    const std::size_t chosen = knee(members);
    if (is_final) name_winner(members[chosen].finals[index], entry, result);
    const Front front = front_on(index, members);
    result.best = with_member(result.best.value_or(entry), front.members[chosen]);
    result.best->front = front;
    result.best->failures =
        std::make_shared<const std::vector<KnownFailure>>(device.history.known_failures());
    result.best_metrics = result.best->metrics;
    if (const auto stored = store_.best_in_place_of(entry); stored && !is_final) {
      result.stored_best_kept = stored->config;
    } else {
      store_.put_best(*result.best);
    }
    return result;
  }

  const Problem& problem_;
  const TuneSettings& settings_;
  TuneSettings device_settings_;
  Store& store_;
  const Stopwatch& clock_;
  std::deque<DeviceSearch> devices_;
  /// What the devices' results share.
  TuneResult common_;
};

}  // namespace

TuneResult tune_front(const Problem& problem, const TuneSettings& settings, Store& store,
                      WorkerPool& pool, const Stopwatch& clock) {
  return FrontTuning(problem, settings, store, {&pool}, clock).run();
}

TuneResult tune_portable(const Problem& problem, const TuneSettings& settings, Store& store,
                         Scheduler& scheduler, const Stopwatch& clock) {
  while (scheduler.is_spread() && scheduler.expects_workers()) {
    if (scheduler.is_cancelled()) throw Cancelled();
    scheduler.step();
  }
  if (scheduler.groups().size() < 2) {
    throw Error("one configuration for all devices needs two or more kinds, but every worker has " +
                scheduler.first_group().device.name +
                "; choose them with --device, or use a launcher");
  }
  std::deque<WorkerPool> owned;
  std::vector<WorkerPool*> pools;
  for (DeviceGroup& group : scheduler.groups()) {
    pools.push_back(&owned.emplace_back(scheduler, group, [&] { scheduler.step(); }));
  }
  // The order of arrival is chance.
  std::ranges::sort(pools, {}, [](const WorkerPool* pool) { return pool->device().identity(); });
  return FrontTuning(problem, settings, store, pools, clock).run();
}

}  // namespace ocltune
