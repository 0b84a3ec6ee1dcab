#include <algorithm>

#include "ocltune/device/poison.hpp"
#include "ocltune/measure/worker/request_handler.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_repeats = 200;
/// Where a run takes longer than this, only the poison that is largest either way is tried.
constexpr double dear_run_ms = 200;
/// The inputs after the first take a few ms each, but far more with a command or on a busy machine.
constexpr double further_inputs_ms = 750;

}  // namespace

void RequestHandler::verify() {
  Workload& workload = runner_.ready(request_, request_.configs.front(), problem_.plan.sizes);
  const Measurement run = runner_.checked_run(workload);
  reply_.rounds = {{run}};
  reply_.rounds.front().front().metrics = runner_.metrics(workload, run);
  runner_.vary_poison_if_cheap(workload, run);
  verify_at_check_sizes();
}

void RequestHandler::verify_at_check_sizes() {
  const Config& config = request_.configs.front();
  for (const Scope& changes : problem_.check_sizes) {
    const Scope sizes = with_sizes(problem_.plan.sizes, changes);
    try {
      if (const auto broken =
              broken_constraint(problem_.plan.space, runner_.constants_at(sizes), config)) {
        throw SizesSkipped("the constraint '" + *broken + "' excludes it");
      }
      link_.set_check_sizes(changes);
      Workload& workload = runner_.ready(request_, config, sizes);
      runner_.vary_poison_if_cheap(workload, runner_.checked_run(workload));
      if (problem_.outputs_checked) reply_.checked_sizes.push_back(sizes);
    } catch (const SizesSkipped& skipped) {
      link_.set_in_reference(false);
      reply_.skipped_checks.push_back({changes, skipped.what()});
    }
  }
  reply_.trial.verified = true;
}

void RequestHandler::repeat() {
  Workload& workload = runner_.ready(request_, request_.configs.front(), problem_.plan.sizes);
  reply_.reference = workload.reference_facts();
  repeat_checked_runs(workload);
}

/// A race shows in some runs only, and a read of unwritten memory with some poison only.
void RequestHandler::repeat_checked_runs(Workload& workload) {
  if (!problem_.outputs_checked) return;
  const Stopwatch stopwatch;
  std::size_t fewest = 1;
  for (std::size_t runs = 0; runs < most_repeats; ++runs) {
    if (runs >= fewest && stopwatch.elapsed_ms() > request_.time_limit_ms) return;
    const Measurement run = runner_.checked_run(workload, (runs + 1) % poison_turns);
    if (runs > 0) continue;
    if (reply_.rounds.empty()) reply_.rounds = {{run}};
    if (workload.restarts_each_run()) fewest = poison_turns - (run.time_ms > dear_run_ms ? 2 : 1);
  }
}

void RequestHandler::try_sizes() {
  link_.set_check_sizes(request_.sizes);
  const Config& config = request_.configs.front();
  const auto check = [&](Workload& workload, bool varies_poison) {
    try {
      // With other poison than the reference had, a stray read that the two share shows as well.
      const Measurement run = runner_.checked_run(workload, 1);
      if (varies_poison) runner_.vary_poison_if_cheap(workload, run);
      return run.time_ms;
    } catch (const Failure& failure) {
      if (failure.status() == Status::wrong_result && !link_.notice().in_reference) {
        for (const Output& output : workload.outputs()) add_deviation(output, reply_.deviation);
      }
      throw;
    }
  };
  Workload& first = runner_.ready(request_, config, request_.sizes);
  reply_.reference = first.reference_facts();
  const double run_ms = check(first, true) + reply_.reference.run_ms;
  const bool is_smaller = std::ranges::all_of(problem_.plan.sizes, [&](const auto& tuned) {
    return request_.sizes.at(tuned.first).number() <= tuned.second.number();
  });
  const bool is_short = run_ms * inputs_for_few_outputs < further_inputs_ms / 4;
  if (reply_.reference.output_bytes > few_output_bytes || !is_smaller || !is_short) return;
  Request reseeded = request_;
  const Stopwatch stopwatch;
  while (++reseeded.seed - request_.seed < inputs_for_few_outputs &&
         stopwatch.elapsed_ms() < further_inputs_ms) {
    try {
      check(runner_.ready(reseeded, config, request_.sizes), false);
    } catch (const Error&) {
      // By chance, these inputs prove nothing.
      link_.set_in_reference(false);
    }
  }
}

}  // namespace ocltune
