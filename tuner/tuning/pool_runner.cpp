#include "ocltune/tuner/tuning/pool_runner.hpp"

#include <fmt/format.h>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// In a shorter search, building the finalists again alone costs more than batches save.
constexpr std::size_t fewest_trials_for_batches = 16;

}  // namespace

void refuse_faulty_problem(const Problem& problem, const Config& default_config,
                           const Reply& reply) {
  const Trial& trial = reply.trial;
  const bool is_default = trial.config == default_config;
  const bool is_stated = problem.plan.stated_default.has_value();
  const std::string named_default = "the default (" + to_text(default_config) + ")";
  if (!reply.error.empty() || (reply.mismatch && (is_default || reply.in_reference))) {
    throw Error(problem.origin + ": " + trial.detail);
  }
  if (is_default && is_stated && trial.status == Status::compile_error && !trial.failed_sizes) {
    throw Error(fmt::format("{}: {} does not build; mend the source, or state another default:\n{}",
                            problem.origin, named_default, trial.detail));
  }
  // A default that is not stated merely passes its part on to the next configuration.
  if (!reply.in_reference || (problem.default_is_reference && is_default && !is_stated)) return;
  throw Error(fmt::format(
      "{}: {} fails, so nothing can be checked ({}): {}", problem.origin,
      problem.default_is_reference ? named_default + " is the reference, and" : "the reference",
      status_name(trial.status), trial.detail));
}

void refuse_to_blame_for_the_machine(WorkerPool& pool, const Trial& trial,
                                     const Request& verify_default) {
  const auto never_ran = [](const Trial& failed) {
    return !failed.failed_sizes &&
           (failed.status == Status::compile_error || failed.status == Status::launch_error);
  };
  if (!never_ran(trial)) return;
  if (trial.config == verify_default.default_config || never_ran(pool.ask(verify_default).trial)) {
    throw DeviceLost("the default worked before, and now ends in " +
                     std::string(status_name(trial.status)) + ": " + trial.detail);
  }
}

PoolRunner::PoolRunner(const Problem& problem, WorkerPool& pool, TrialHistory& history,
                       Config default_config, bool cut_short, const Stopwatch& clock)
    : problem_(problem),
      pool_(pool),
      history_(history),
      default_config_(std::move(default_config)),
      cut_short_(cut_short),
      clock_(clock),
      may_batch_(problem.traits.uses_device && !wanted_metrics(problem).contains("compile_ms")) {
  pool.calibrate_with(default_config_,
                      [&history](const Trial& trial) { return history.objective().score(trial); });
}

std::size_t PoolRunner::choose(const std::vector<Config>& waiting) {
  const std::size_t trials = history_.trials().size() + slots() + waiting.size();
  return may_batch_ && trials >= fewest_trials_for_batches ? batches_.choose(waiting, slots()) : 0;
}

void PoolRunner::submit(const Config& config) {
  const bool is_default = config == default_config_;
  std::vector<Config> configs = {config};
  if (history_.best() != nullptr) configs.push_back(history_.best()->config);
  pool_.submit({.configs = configs,
                .default_config = default_config_,
                .goes_first = is_default,
                .may_cut_short = cut_short_ && !is_default,
                .batch = batches_.share_from(config)});
}

std::optional<Trial> PoolRunner::next_finished() {
  std::optional<Reply> reply = dropped_ ? std::nullopt : pool_.next_reply();
  if (!reply) return std::nullopt;
  refuse_faulty_problem(problem_, default_config_, *reply);
  const Trial& trial = reply->trial;
  batches_.finish(trial.config);
  if (trial.config == default_config_ && trial.status != Status::ok &&
      !problem_.plan.stated_default) {
    pool_.drop_requests();
    dropped_ = true;
  }
  return trial;
}

}  // namespace ocltune
