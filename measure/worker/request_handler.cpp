#include "ocltune/measure/worker/request_handler.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/base/npy.hpp"
#include "ocltune/base/statistics.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/measure/worker/instruments.hpp"
#include "ocltune/measure/worker/timing_rules.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Beyond this, cold caches no longer matter, and the checked run counts as a sample.
constexpr double long_run_ms = 10;
/// One that is further behind reaches the finals only if others fail, and is compared there.
constexpr double contender_lead = 1.4;
/// Of a race's time, so much may go into comparing the outputs of its runs.
constexpr double race_checking_share = 0.08;
constexpr std::size_t max_detail_bytes = 8192;

Scope named_metrics(const Measurement& run) {
  Scope metrics = run.metrics;
  metrics.emplace("time_ms", run.time_ms);
  return metrics;
}

}  // namespace

RequestHandler::RequestHandler(const Setup& setup, const DeviceInfo& device, WorkloadType type,
                               Session* session, Instruments* instruments, CoordinatorLink& link)
    : problem_(setup.problem),
      runner_(setup, device, std::move(type), session, instruments, link),
      session_(session),
      link_(link),
      objective_(problem_, runner_.constants_at(problem_.plan.sizes)) {}

Reply RequestHandler::handle(const Request& request) {
  request_ = request;
  reply_ = {};
  link_.begin_request(request);
  const Stopwatch stopwatch;
  try {
    carry_out();
  } catch (const Failure& failure) {
    reply_.mismatch = dynamic_cast<const Mismatch*>(&failure) != nullptr;
    fail(failure.status(), failure.what());
  } catch (const cl::Error& error) {
    fail(Status::launch_error, describe(error));
  } catch (const Error& error) {
    // One configuration's own numbers can break an expression, or overfill a scratch buffer.
    reply_.mismatch = true;
    fail(Status::launch_error, error.what());
    if (reply_.in_reference) reply_.error = error.what();
  } catch (const std::exception& error) {
    fail(Status::crash, error.what());
  }
  if (request.task == Request::Task::try_sizes) {
    runner_.forget(request.sizes);
    if (reply_.in_reference) {
      reply_ = {.spoiled = reply_.spoiled,
                .skipped_checks = {{request.sizes, reply_.trial.detail}}};
    }
  }
  reply_.trial.config = request.configs.at(link_.notice().subject);
  reply_.trial.sizes = problem_.plan.sizes;
  reply_.trial.cost_ms = stopwatch.elapsed_ms();
  return reply_;
}

void RequestHandler::fail(Status status, const std::string& detail) {
  Trial& trial = reply_.trial;
  trial = {.status = status,
           .detail = detail.substr(0, max_detail_bytes),
           .failed_sizes = link_.notice().check_sizes};
  reply_.in_reference = link_.notice().in_reference;
  reply_.spoiled = reply_.spoiled || status == Status::bad_write || status == Status::crash;
  try {
    if (session_ != nullptr) session_->abandon();
  } catch (const cl::Error&) {
    // A GPU reports a stray access as an error that stays with the context.
    trial.status = Status::crash;
    reply_.spoiled = true;
  }
}

void RequestHandler::carry_out() {
  switch (request_.task) {
    case Request::Task::measure:
      return problem_.fixed_runs ? measure_with(*problem_.fixed_runs) : measure();
    case Request::Task::race:
      return race();
    case Request::Task::sanitize:
      return;
    case Request::Task::inspect:
      return inspect();
    case Request::Task::compare:
      return compare();
    case Request::Task::verify:
      return verify();
    case Request::Task::repeat:
      return repeat();
    case Request::Task::try_sizes:
      return try_sizes();
  }
}

/// On a CPU, a write beyond the guard zones can reach the expected values themselves, and would
/// condemn every later candidate. A second configuration in the request is known to be right.
Measurement RequestHandler::first_run(Workload& workload) {
  try {
    return runner_.checked_run(workload);
  } catch (const Failure& failure) {
    if (failure.status() != Status::wrong_result || session_ == nullptr) throw;
    reply_.spoiled = request_.configs.size() == 1;
    if (reply_.spoiled || passes(request_.configs.back())) throw;
    throw Failure(Status::crash, "the worker's memory was overwritten");
  }
}

bool RequestHandler::passes(const Config& config) {
  try {
    runner_.checked_run(runner_.ready(request_, config, problem_.plan.sizes));
    return true;
  } catch (const Failure&) {
    return false;
  }
}

void RequestHandler::measure() {
  const Config& config = request_.configs.front();
  Workload& workload = runner_.ready(request_, config, problem_.plan.sizes);
  const Measurement first = first_run(workload);
  // Only the part of the first run that had the device to itself is evidence.
  const double undisturbed_ms = std::min(first.time_ms, link_.take_exclusive_ms());
  const Scope measured = runner_.metrics(workload, first);
  const auto metrics = [&](double time_ms) {
    return session_ != nullptr ? with_time(measured, time_ms) : measured;
  };
  const auto score = [&](double time_ms) {
    return objective_.score(config, time_ms, metrics(time_ms));
  };
  const auto behind = [&](double time_ms) {
    return link_.best_score() ? lead(*link_.best_score(), score(time_ms)) : 1;
  };
  const auto is_cut = [&](double time_ms) {
    // Having no score says nothing of the time.
    return request_.may_cut_short && std::isfinite(score(time_ms)) &&
           is_too_slow(time_ms, score(time_ms), link_.best_score());
  };

  std::vector<double> times_ms = {first.time_ms};
  std::vector<Scope> runs = {named_metrics(first)};
  const auto run_again = [&] {
    const Measurement run = runner_.timed_run(workload);
    times_ms.push_back(run.time_ms);
    runs.push_back(named_metrics(run));
  };
  if (session_ != nullptr) {
    if (undisturbed_ms < std::max(long_run_ms, 0.8 * first.time_ms)) {
      times_ms.clear();
      runs.clear();
    }
    const std::size_t runs_checked = times_ms.size();
    while (times_ms.empty() || !has_enough_runs(times_ms, behind(std::ranges::min(times_ms)))) {
      run_again();
    }
    // One stall must not condemn a fast candidate; a second run is cheap below this.
    while (times_ms.size() < 3 && times_ms.back() < 30 && is_cut(std::ranges::min(times_ms))) {
      run_again();
    }
    if (times_ms.size() > runs_checked) {
      runner_.check_memory(workload);
      const bool is_contender = behind(std::ranges::min(times_ms)) <= contender_lead;
      if (is_contender && workload.restarts_each_run()) runner_.check_outputs(workload);
    }
    if (const double fastest_ms = std::ranges::min(times_ms); is_cut(fastest_ms)) {
      reply_.trial = {.status = Status::too_slow,
                      .bound_ms = fastest_ms,
                      .metrics = metrics(fastest_ms),
                      .runs = std::move(runs)};
      return;
    }
  }
  // Noise only adds time, so of two runs the faster is the better guess.
  const double time_ms = times_ms.size() < 3 ? std::ranges::min(times_ms) : median(times_ms);
  reply_.trial = {.time_ms = time_ms, .metrics = metrics(time_ms), .runs = std::move(runs)};
  if (!std::isfinite(time_ms))
    throw Failure(Status::wrong_result, "the time is not a finite number");
  if (behind(time_ms) <= 1) runner_.vary_poison_if_cheap(workload, first);
  if (behind(time_ms) <= 1 || problem_.check_sizes.empty()) verify_at_check_sizes();
}

void RequestHandler::race() {
  const std::vector<Config>& configs = request_.configs;
  reply_.rounds.resize(configs.size());
  // `run` also times a configuration that it has found to be wrong.
  const bool compares = reply_.trial.status == Status::ok;
  double running_ms = 0;
  double checking_ms = 0;
  const auto run = [&](std::size_t index) {
    link_.set_subject(index);
    Workload& workload = runner_.ready(request_, configs[index], problem_.plan.sizes);
    const bool is_first = reply_.rounds[index].empty();
    const Stopwatch stopwatch;
    Measurement measurement = runner_.timed_run(workload);
    if (is_first && session_ != nullptr && measurement.time_ms < long_run_ms) {
      measurement = runner_.timed_run(workload);
    }
    measurement.metrics = runner_.metrics(workload, measurement);
    reply_.rounds[index].push_back(measurement);
    const double run_ms = stopwatch.elapsed_ms();
    running_ms += run_ms;
    if (compares && workload.restarts_each_run() &&
        checking_ms <= race_checking_share * running_ms) {
      runner_.check_memory(workload);
      runner_.check_outputs(workload);
      checking_ms += stopwatch.elapsed_ms() - run_ms;
    }
    return RaceRun{objective_.score(configs[index], measurement.time_ms, measurement.metrics),
                   is_first && session_ != nullptr ? measurement.time_ms : run_ms};
  };
  run_race(request_, run);
}

void RequestHandler::inspect() {
  Workload& workload = runner_.ready(request_, request_.configs.front(), problem_.plan.sizes);
  if (session_ != nullptr) reply_.build_log = session_->build_logs();
  try {
    reply_.rounds = {{runner_.checked_run(workload)}};
    if (session_ != nullptr) repeat_checked_runs(workload);
  } catch (const Failure& failure) {
    if (failure.status() != Status::wrong_result && failure.status() != Status::bad_write) throw;
    fail(failure.status(), failure.what());
  }
  for (const Output& output : workload.whole_outputs()) {
    if (request_.output_folder.empty()) break;
    std::vector<std::size_t> shape = {output.actual.size() / output.type.bytes()};
    if (output.type.lanes > 1) shape.push_back(output.type.stored_lanes());
    write_npy(request_.output_folder + "/" + output.name + ".npy", output.type.scalar, shape,
              output.actual);
  }
  if (session_ == nullptr || reply_.spoiled) return;
  reply_.rounds.clear();
  race();
}

void RequestHandler::compare() {
  Workload& workload = runner_.ready(request_, request_.configs.front(), problem_.plan.sizes);
  runner_.checked_run(workload);
  for (const Output& output : workload.outputs()) add_deviation(output, reply_.deviation);
  reply_.rounds.resize(1);
  run_race(request_, [&](std::size_t) {
    const Stopwatch stopwatch;
    // The host's plain code may take minutes, as a reference may.
    link_.set_in_reference(true);
    link_.enter(Stage::prepare);
    if (const auto host_ms = workload.host_baseline_ms()) reply_.host_ms.push_back(*host_ms);
    reply_.overhead_ms.push_back(workload.overhead_ms());
    link_.set_in_reference(false);
    runner_.run(workload);  // The host's turn has left the caches cold.
    reply_.rounds.front().push_back(runner_.timed_run(workload));
    return RaceRun{reply_.rounds.front().back().time_ms, stopwatch.elapsed_ms()};
  });
}

}  // namespace ocltune
