#include "ocltune/tuner/tuning/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

/// A lead counts as gone only if each of these races says so.
constexpr std::array race_limits_ms = {400.0, 1500.0, 4000.0};

std::string failure_text(const Trial& trial) {
  return fmt::format("{} now ends in {}{}: {}", to_text(trial.config), status_name(trial.status),
                     trial.failed_sizes ? " at " + to_text(*trial.failed_sizes) : "", trial.detail);
}

/// It is also tried wherever the entry claims that it passed, since the look-up relies on that.
Problem with_claimed_sizes(Problem problem, const BestEntry& entry) {
  if (entry.plan.sizes != problem.plan.sizes) return problem;
  std::set<Scope> covered = {problem.plan.sizes};
  for (const Scope& changes : problem.check_sizes) covered.insert(with_sizes_of(entry, changes));
  for (const Scope& claimed : entry.checked_sizes) {
    const Scope sizes = with_sizes_of(entry, claimed);
    if (covered.insert(sizes).second) problem.check_sizes.push_back(sizes);
  }
  return problem;
}

/// Tries one choice at its problem's sizes.
class Check {
 public:
  Check(const Problem& problem, const Choice& choice, const CheckSettings& settings)
      : problem_(with_claimed_sizes(problem, *choice.entry)),
        choice_(choice),
        settings_(settings),
        pool_(problem_, settings.pool),
        constants_(constants_of(problem.plan.sizes, pool_.device())),
        default_(problem.plan.stated_default
                     ? default_config(problem.plan, open_space(problem, pool_.device()), constants_)
                     : choice.entry->default_config),
        result_{problem.plan.sizes, choice.config} {}

  CheckedEntry run(bool needs_lead) {
    if (passes(ask(Request::Task::verify, {choice_.config}, 0)) && needs_lead &&
        choice_.config != default_)
      race();
    return result_;
  }

  const std::vector<KnownFailure>& failures() const { return failures_; }

 private:
  /// Each attempt has inputs and buffers of its own, as their addresses can favour one side.
  Reply ask(Request::Task task, std::vector<Config> configs, std::size_t attempt) {
    return pool_.ask({.task = task,
                      .configs = std::move(configs),
                      .default_config = default_,
                      .seed = 4 * (settings_.seed + attempt) + 2,
                      .time_limit_ms = race_limits_ms.at(attempt)});
  }

  bool passes(const Reply& reply) {
    if (reply.trial.status == Status::ok) return true;
    refuse_faulty_problem(problem_, default_, reply);
    failures_ = failures_in(reply.trial, problem_.plan.sizes, pool_.device());
    if (reply.trial.config == choice_.config) result_.failure = failure_text(reply.trial);
    return false;
  }

  void race() {
    const Choice& choice = choice_;
    // A default that failed in tuning leaves no lead to compare, and may hang.
    if (!choice.entry->default_time_ms) return;
    // A trade-off need not lead the default.
    if (has_trade_offs(problem_) || !is_same_goal(choice.entry->objective, goal_text(problem_)))
      return;
    const bool is_comparable = choice.entry->speedup && choice.match != Match::similar_device &&
                               choice.entry->plan.sizes == problem_.plan.sizes;
    const Speedup recorded = is_comparable ? *choice.entry->speedup : Speedup{};
    const Objective objective(problem_, constants_);
    for (std::size_t attempt = 0; attempt < race_limits_ms.size(); ++attempt) {
      const Reply reply = ask(Request::Task::race, {choice.config, default_}, attempt);
      if (!passes(reply)) return;
      result_.speedup = speedup_over(objective.scores(choice.config, reply.rounds.at(0)),
                                     objective.scores(default_, reply.rounds.at(1)));
      if (result_.speedup->high >= required_lead(recorded.low)) return;
    }
    result_.failure = fmt::format(
        "its speedup over the default is now {:.2f}x ({:.2f} to {:.2f}){}; run 'ocltune tune'",
        result_.speedup->value, result_.speedup->low, result_.speedup->high,
        is_comparable ? fmt::format(", and was {:.2f}x", recorded.value) : "");
  }

  Problem problem_;
  const Choice& choice_;
  const CheckSettings& settings_;
  WorkerPool pool_;
  Scope constants_;
  Config default_;
  CheckedEntry result_;
  std::vector<KnownFailure> failures_;
};

class Checks {
 public:
  Checks(const Problem& problem, std::vector<BestEntry> entries, const CheckSettings& settings)
      : problem_(problem),
        entries_(std::move(entries)),
        settings_(settings),
        device_(WorkerPool(problem, settings.pool).device()) {}

  CheckResult run() {
    check_choice();
    if (settings_.tries_every_entry) {
      std::vector<BestEntry> others;
      for (const BestEntry& entry : current_bests(problem_, entries_)) {
        std::ranges::move(picked_members(entry, {}), std::back_inserter(others));
      }
      std::ranges::stable_sort(others, {}, [&](const BestEntry& entry) {
        return std::pair(entry.plan.sizes, !is_same_driver(entry.device, device_));
      });
      for (const BestEntry& entry : others) check_other(entry);
    }
    result_.speedup = result_.entries.front().speedup;
    for (const CheckedEntry& entry : result_.entries) {
      if (!result_.failure.empty() || entry.failure.empty()) continue;
      result_.failure =
          (&entry == &result_.entries.front() ? "" : "at " + to_text(entry.sizes) + ": ") +
          entry.failure;
    }
    return result_;
  }

 private:
  /// A sweep need not include the problem's own sizes.
  bool was_swept() const {
    return std::ranges::any_of(current_bests(problem_, entries_), [&](const BestEntry& entry) {
      return entry.serves && is_same_device(entry.device, device_) &&
             is_same_driver(entry.device, device_);
    });
  }

  void check_choice() {
    // A bad space is the user's mistake, and no result of the check.
    open_space(problem_, device_);
    Choice& choice = result_.choice;
    try {
      choice = find_best(problem_, device_, entries_);
    } catch (const Error& error) {
      result_.entries.push_back(
          {problem_.plan.sizes, {}, std::string("there is no current best: ") + error.what()});
      return;
    }
    if (choice.entry && choice.match <= settings_.accepted) return check(problem_, choice, true);
    if (choice.match == Match::other_size && choice.entry->serves &&
        lies_in(problem_.plan.sizes, *choice.entry->serves)) {
      return check(problem_, choice, !settings_.tries_every_entry);
    }
    if (settings_.tries_every_entry && was_swept()) {
      result_.entries.push_back(
          {problem_.plan.sizes, choice.config, "", "the sweep does not cover these sizes"});
      return;
    }
    result_.entries.push_back(
        {problem_.plan.sizes, choice.config,
         "there is no current best: the match is " + match_text(choice) + "; run 'ocltune tune'"});
  }

  void check_other(const BestEntry& entry) {
    const auto is_done = [&](const CheckedEntry& done) {
      return done.sizes == entry.plan.sizes && done.config == entry.config;
    };
    if (!is_same_device(entry.device, device_) ||
        names_of(entry.plan.sizes) != names_of(problem_.plan.sizes) ||
        std::ranges::any_of(result_.entries, is_done)) {
      return;
    }
    CheckedEntry untried{entry.plan.sizes, entry.config};
    Problem problem = settings_.problem_at ? settings_.problem_at(entry.plan.sizes) : problem_;
    problem.plan.sizes = entry.plan.sizes;
    if (const auto failure =
            Evidence(entry.plan.sizes, device_, std::span(&entry, 1)).failure_here(entry.config)) {
      untried.failure =
          to_text(entry.config) + " is known to fail: " + *failure + "; run 'ocltune tune'";
    } else if (problem.file.empty() && !problem.files.empty() &&
               entry.plan.sizes != problem_.plan.sizes) {
      untried.skipped = "the problem's data are for other sizes";
    } else if (entry.config != entry.default_config &&
               !is_in_space(open_space(problem, device_), entry.config)) {
      untried.skipped = "the problem no longer allows it";
    } else {
      // A lead under another driver says nothing of this one's.
      const bool is_exact = is_same_driver(entry.device, device_);
      return check(problem, {entry.config, is_exact ? Match::exact : Match::other_driver, entry},
                   is_exact);
    }
    result_.entries.push_back(untried);
  }

  void check(const Problem& problem, const Choice& choice, bool needs_lead) {
    Check check(problem, choice, settings_);
    result_.entries.push_back(check.run(needs_lead));
    if (check.failures().empty()) return;
    try {
      Store(settings_.store).add_failures(key_of(blank_entry(problem, device_)), check.failures());
    } catch (const Error& error) {
      result_.store_error = error.what();
    }
  }

  const Problem& problem_;
  std::vector<BestEntry> entries_;
  const CheckSettings& settings_;
  DeviceInfo device_;
  CheckResult result_;
};

}  // namespace

double required_lead(double recorded_low) {
  // Load shifts even interleaved ratios: a small lead may lose half of itself, a large one a third.
  const double kept = std::max(recorded_low / 1.5, std::sqrt(recorded_low));
  return std::min(kept, recorded_low) / 1.1;
}

CheckResult check_best(const Problem& problem, std::vector<BestEntry> entries,
                       const CheckSettings& settings) {
  CheckSettings one_worker = settings;
  one_worker.pool.workers = 1;
  return Checks(problem, std::move(entries), one_worker).run();
}

}  // namespace ocltune
