#include <fmt/format.h>

#include <utility>

#include "ocltune/measure/pool/scheduler.hpp"

namespace ocltune {
namespace {

/// A candidate can take its whole job step down, as by using up its memory.
constexpr int most_workers_lost = 5;
/// The drivers of displays end a kernel after two seconds or more.
constexpr double suspected_hang_ms = 1000;

/// To the worker, a hang that the driver ends looks like a crash.
bool has_hung_a_display(const Slot& slot) {
  return !slot.group->deadlines.may_repeat_hangs() &&
         slot.worker->longest_run_ms() > suspected_hang_ms;
}

}  // namespace

double Scheduler::deadline_ms(const Slot& slot) const {
  if (slot.is(State::starting)) return Deadlines::start_ms;
  const Request& request = slot.job->request;
  const bool patient =
      request.task != Request::Task::measure || request.configs.front() == request.default_config;
  const StageNotice& notice = slot.worker->notice();
  const double usual_ms = slot.shape_state().deadlines.stage_ms(notice, patient);
  if (!request.run_limit_ms || notice.stage == Stage::build) return usual_ms;
  // Making inputs and comparing outputs take longer than the run itself may.
  return std::min(usual_ms, *request.run_limit_ms * (notice.stage == Stage::run ? 1 : 4));
}

void Scheduler::worker_ended(Slot& slot, const std::optional<std::string>& end_report) {
  if (slot.is(State::idle)) return stop_worker(slot);
  if (slot.is(State::starting)) {
    return retire(slot, "a worker did not start: " + end_report.value_or("no answer"));
  }
  const StageNotice notice = slot.worker->notice();
  Trial trial{.config = slot.job->request.configs.at(notice.subject),
              .status = end_report ? Status::crash : Status::timeout,
              .failed_sizes = notice.check_sizes};
  const bool building = notice.stage == Stage::build;
  trial.detail = end_report ? *end_report
                            : fmt::format("{} took more than {:.3g} s (see {})",
                                          building ? "building" : "a run", deadline_ms(slot) / 1000,
                                          building ? "--build-timeout" : "--timeout");
  if (!end_report && notice.stage == Stage::run && !notice.check_sizes) {
    trial.bound_ms = deadline_ms(slot);
  }
  conclude(slot, {.trial = trial, .in_reference = notice.in_reference, .spoiled = true});
}

void Scheduler::conclude(Slot& slot, Reply reply) {
  DeviceGroup& group = *slot.group;
  Trial& trial = reply.trial;
  // A worker without a device announces no waits, so it keeps its own time.
  if (uses_device_ || trial.cost_ms == 0) trial.cost_ms = slot.worker->request_ms();
  if (trial.status == Status::crash && has_hung_a_display(slot)) {
    trial.status = Status::timeout;
    if (!trial.failed_sizes) trial.bound_ms = slot.worker->longest_run_ms();
    trial.detail = "the driver ended a long run on a GPU that drives a display: " + trial.detail;
  }
  slot.has_turn = false;
  slot.failed_launches = 0;
  const bool failed_in_batch = slot.batches.must_repeat_alone(reply, slot.worker->notice());
  if (reply.spoiled) stop_worker(slot);
  // An earlier candidate, or the system, may be the true cause; the job stays for a fresh worker.
  const bool is_first_crash =
      trial.status == Status::crash && !std::exchange(slot.job->crashed_before, true);
  if (failed_in_batch) slot.job->request.batch.clear();
  if (is_first_crash || failed_in_batch) return;
  // A reference that has worked and now fails points to the device. On a GPU, one that cannot
  // launch may only lack the memory that the other workers' buffers take.
  const bool cannot_launch = trial.status == Status::launch_error && !reply.mismatch;
  const bool device_failed =
      cannot_launch || trial.status == Status::crash || trial.status == Status::timeout;
  const bool may_be_crowded = cannot_launch && !group.device.is_cpu() && size(group) > 1;
  bool& reference_has_worked = slot.shape_state().reference_has_worked;
  if (reply.in_reference &&
      (may_be_crowded || (device_failed && reference_has_worked && !trial.failed_sizes))) {
    return retire(slot, trial.detail);
  }
  reference_has_worked = reference_has_worked || trial.status == Status::ok;
  if (trial.failed_sizes) trial.detail = "at " + to_text(*trial.failed_sizes) + ": " + trial.detail;
  Job job = *std::exchange(slot.job, std::nullopt);
  if (job.is_calibration) return conclude_calibration(slot, std::move(reply));
  group.add_answer({std::move(job), std::move(reply), slot.replica});
}

void Scheduler::conclude_calibration(Slot& slot, Reply reply) {
  DeviceGroup& group = *slot.group;
  group.calibration.record(
      slot.replica, reply.trial,
      reply.trial.status != Status::timeout || group.deadlines.may_repeat_hangs());
  group.withdraw_outliers();
  for (auto& [number, replica] : group.replicas) {
    if (!replica.report.outlier || group.calibration.is_due(number)) continue;
    if (std::exchange(replica.was_named_as_outlier, true)) continue;
    notices_.push_back("Set aside " + replica.report.name + ": " + *replica.report.outlier);
  }
  // It has measured the default, so the request for that needs no run of its own.
  const bool is_wanted = !group.queue.empty() && group.queue.front().request.goes_first &&
                         group.queue.front().request.shape == group.calibration.request().shape;
  if (is_wanted && (reply.trial.status == Status::ok || !is_calibrating(group))) {
    Job job = std::move(group.queue.front());
    group.queue.pop_front();
    group.add_answer({std::move(job), std::move(reply), slot.replica});
  }
}

/// Only a worker that has run the default gets other jobs, so each one lost was sound before.
/// A launcher can outlive its worker, so a job may also be given to one that is already gone.
void Scheduler::count_lost_worker(Slot& slot, const std::string& reason) {
  Job& job = *slot.job;
  if (!slot.worker->has_begun() || job.request.task != Request::Task::measure ||
      (++job.workers_lost < most_workers_lost && !has_hung_a_display(slot))) {
    return;
  }
  const Trial trial{
      .config = job.request.configs.front(),
      .status = Status::crash,
      .cost_ms = slot.worker->request_ms(),
      .detail = fmt::format("{} workers in a row were lost with it: {}", job.workers_lost, reason)};
  slot.group->add_answer({*std::exchange(slot.job, std::nullopt), {trial}, slot.replica});
}

}  // namespace ocltune
