#include "ocltune/tuner/tuning/check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/objective.hpp"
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

class Check {
 public:
  Check(const Problem& problem, const CheckSettings& settings)
      : problem_(problem), settings_(settings), pool_(problem, settings.pool) {}

  CheckResult run(std::vector<BestEntry> entries) {
    result_.choice = find_best(problem_, pool_.device(), std::move(entries));
    const Choice& choice = result_.choice;
    if (!choice.entry || choice.match > settings_.accepted) {
      result_.failure =
          "there is no current best: the match is " + match_text(choice) + "; run 'ocltune tune'";
      return result_;
    }
    constants_ = constants_of(problem_.plan.sizes, pool_.device());
    default_ = problem_.plan.stated_default
                   ? default_config(problem_.plan, open_space(problem_, pool_.device()), constants_)
                   : choice.entry->default_config;
    if (passes(ask(Request::Task::verify, {choice.config}, 0)) && choice.config != default_) race();
    return result_;
  }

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
    if (reply.trial.config == result_.choice.config) result_.failure = failure_text(reply.trial);
    return false;
  }

  void race() {
    const Choice& choice = result_.choice;
    // A default that failed in tuning leaves no lead to compare, and may hang.
    if (!choice.entry->default_time_ms) return;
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

  const Problem& problem_;
  const CheckSettings& settings_;
  WorkerPool pool_;
  Scope constants_;
  Config default_;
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
  return Check(problem, one_worker).run(std::move(entries));
}

}  // namespace ocltune
