#include "ocltune/measure/worker/workload_runner.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/device/poison.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/measure/worker/instruments.hpp"
#include "ocltune/problem/output_error.hpp"
#include "ocltune/problem/problem_file.hpp"

namespace ocltune {
namespace {

/// Up to here, a checked run takes a few ms at most.
constexpr double cheap_run_ms = 2;
constexpr std::size_t cheap_output_bytes = 1 << 20;

}  // namespace

WorkloadRunner::WorkloadRunner(const Setup& setup, DeviceInfo device, WorkloadType type,
                               Session* session, Instruments* instruments, CoordinatorLink& link)
    : problem_(setup.problem),
      device_(std::move(device)),
      type_(std::move(type)),
      session_(session),
      instruments_(instruments),
      link_(link) {
  if (setup.device_properties) device_.properties = *setup.device_properties;
  if (session != nullptr) batches_.emplace(*session, link);
}

Workload& WorkloadRunner::ready(const Request& request, const Config& config, const Scope& sizes) {
  Instance& instance = instances_[sizes];
  if (!instance.prepared || instance.seed != request.seed ||
      instance.default_config != request.default_config) {
    instance = {nullptr, request.seed, request.default_config};
    instance.workload = type_.create(
        {problem_, session_, sizes, constants_at(sizes), request.seed, request.default_config,
         problem_.outputs_checked, request.task == Request::Task::try_sizes,
         request.task != Request::Task::inspect || config != request.default_config,
         &link_.references()});
  }
  if (instruments_ != nullptr && instruments_->has_metrics()) metrics_ = &instance.metrics[config];
  // In a race, a session that has to compile says so itself.
  if (request.task != Request::Task::race || !instance.prepared) link_.enter(Stage::build);
  // Building first lets a new worker's slow first compile overlap with the others' work.
  if (batches_ && !request.batch.empty()) {
    // Few of a batch will ever run at a check size.
    if (!link_.notice().check_sizes && config == request.batch.front()) {
      batches_->build_ahead(*instance.workload, request.batch);
    }
    batches_->build(*instance.workload, config);
  } else {
    instance.workload->build(config);
  }
  if (!instance.prepared) {
    link_.set_in_reference(true);
    link_.enter(Stage::prepare);
    instance.workload->prepare();
    instance.prepared = true;
    link_.set_in_reference(false);
  }
  return *instance.workload;
}

Measurement WorkloadRunner::run(Workload& workload) {
  Measurement measurement;
  // A device's clock can slip once; a command that prints 0 would do so again.
  for (int attempts = session_ != nullptr ? 3 : 1; attempts > 0; --attempts) {
    if (session_ == nullptr || link_.notice().stage == Stage::run) link_.enter(Stage::run);
    measurement = workload.run();
    if (measurement.time_ms > 0 && std::isfinite(measurement.time_ms)) return measurement;
    // A loop may make no pass at a small size, where only the outputs matter.
    if (link_.notice().check_sizes && session_ != nullptr && measurement.launches.empty()) {
      return measurement;
    }
  }
  if (session_ != nullptr && measurement.launches.empty() &&
      problem_.workload == kernel_workload_name) {
    throw Failure(Status::launch_error,
                  "it launches nothing at these sizes, so there is nothing to time");
  }
  throw Failure(Status::launch_error,
                "it gave an impossible time, " + Value(measurement.time_ms).text() + " ms");
}

Measurement WorkloadRunner::timed_run(Workload& workload) {
  if (instruments_ == nullptr) return run(workload);
  return instruments_->steady_run([&] { return run(workload); });
}

Scope WorkloadRunner::metrics(Workload& workload, const Measurement& run) {
  if (metrics_ == nullptr) return run.metrics;
  if (lacks_error()) {
    // In a race, this worker may not have seen the configuration's outputs yet.
    link_.enter(Stage::check);
    workload.poison();
    this->run(workload);
    note_error(workload);
  }
  instruments_->measure(workload, run, *metrics_);
  Scope all = run.metrics;
  all.insert(metrics_->begin(), metrics_->end());
  return with_time(std::move(all), run.time_ms);
}

bool WorkloadRunner::lacks_error() const {
  return metrics_ != nullptr && instruments_->wants("error") && !metrics_->contains("error") &&
         !link_.notice().check_sizes;
}

void WorkloadRunner::note_error(Workload& workload) {
  link_.enter(Stage::check);
  const std::vector<Output> outputs = workload.outputs();
  if (outputs.empty()) {
    instruments_->give_up("'error' needs a 'reference' or an 'expect' beside 'verify'");
  }
  double error = 0;
  for (const Output& output : outputs) error = std::max(error, output_error(output));
  (*metrics_)["error"] = error;
}

void WorkloadRunner::check_memory(Workload& workload) {
  link_.enter(Stage::check);
  workload.check_memory();
}

Measurement WorkloadRunner::checked_run(Workload& workload, std::size_t poison_turn) {
  link_.enter(Stage::check);
  workload.vary_poison(poison_turn);
  workload.poison();
  link_.take_exclusive_ms();
  Measurement measurement;
  try {
    measurement = run(workload);
  } catch (const Failure&) {
    // Earlier launches of a run that failed midway may have written anywhere.
    if (session_ != nullptr) session_->abandon();
    check_memory(workload);
    throw;
  }
  check_memory(workload);
  check_outputs(workload);
  if (lacks_error()) note_error(workload);
  return measurement;
}

void WorkloadRunner::check_outputs(Workload& workload) {
  if (!problem_.outputs_checked) return;
  std::optional<std::string> fault = workload.find_fault();
  if (!fault) return;
  link_.set_in_reference(true);
  link_.enter(Stage::prepare);
  fault = workload.review_fault(std::move(*fault));
  link_.set_in_reference(false);
  if (fault) throw Failure(Status::wrong_result, *fault);
}

void WorkloadRunner::vary_poison_if_cheap(Workload& workload, const Measurement& run) {
  if (!workload.restarts_each_run() || !problem_.outputs_checked || run.time_ms > cheap_run_ms ||
      workload.reference_facts().output_bytes > cheap_output_bytes) {
    return;
  }
  for (std::size_t turn = 1; turn < poison_turns; ++turn) checked_run(workload, turn);
}

}  // namespace ocltune
