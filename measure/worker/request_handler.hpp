#pragma once

#include "ocltune/measure/worker/workload_runner.hpp"
#include "ocltune/problem/objective.hpp"

namespace ocltune {

/// Carries out a worker's requests on its workload.
class RequestHandler {
 public:
  /// `session` and `instruments` are null where the problem needs no device.
  RequestHandler(const Setup& setup, const DeviceInfo& device, WorkloadType type, Session* session,
                 Instruments* instruments, CoordinatorLink& link);

  Reply handle(const Request& request);

 private:
  void measure_with(const FixedRuns& fixed);
  void carry_out();
  void measure();
  void verify();
  void verify_at_check_sizes();
  void repeat();
  void try_sizes();
  void race();
  void inspect();
  void compare();

  void repeat_checked_runs(Workload& workload);
  Measurement first_run(Workload& workload);
  bool passes(const Config& config);
  void fail(Status status, const std::string& detail);

  const Problem& problem_;
  WorkloadRunner runner_;
  Session* session_;
  CoordinatorLink& link_;
  Objective objective_;
  Request request_;
  Reply reply_;
};

}  // namespace ocltune
