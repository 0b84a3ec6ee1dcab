#include "ocltune/measure/worker/request_handler.hpp"

namespace ocltune {

void RequestHandler::measure_with(const FixedRuns& fixed) {
  const Config& config = request_.configs.front();
  runner_.take_build_correction_ms();
  const Stopwatch stopwatch;
  Workload& workload = runner_.ready(request_, config, problem_.plan.sizes);
  const double ready_ms = stopwatch.elapsed_ms();
  const double build_ms = ready_ms + runner_.take_build_correction_ms();
  std::optional<std::string> mismatch;
  try {
    first_run(workload);
  } catch (const Failure& failure) {
    if (failure.status() != Status::wrong_result || !fixed.even_if_wrong) throw;
    mismatch = failure.what();
    // A configuration that is known to be right may have run in between.
    workload.build(config);
  }
  const double check_ms = stopwatch.elapsed_ms() - ready_ms;

  Value::List runs_ms;
  double total_ms = 0;
  Measurement run;
  while (runs_ms.size() < fixed.count) {
    run = runner_.timed_run(workload);
    total_ms += runs_ms.emplace_back(run.time_ms).number();
  }
  run.time_ms = total_ms / static_cast<double>(fixed.count);
  Scope metrics = runner_.metrics(workload, run);
  runner_.check_memory(workload);
  if (mismatch) {
    fail(Status::wrong_result, *mismatch);
  } else {
    reply_.trial = {.time_ms = run.time_ms, .verified = true};
  }
  reply_.trial.metrics = {{"time_ms", run.time_ms},
                          {"runs_ms", runs_ms},
                          {"build_ms", build_ms},
                          {"check_ms", check_ms}};
  reply_.trial.metrics.merge(metrics);
}

}  // namespace ocltune
