#pragma once

#include <map>
#include <memory>
#include <set>

#include "ocltune/tuner/problem/objective.hpp"
#include "ocltune/tuner/worker/coordinator_link.hpp"
#include "ocltune/tuner/worker/workload.hpp"

namespace ocltune {

/// Carries out a worker's requests on its workload.
class TestBench {
 public:
  /// `session` is null where the problem needs no device.
  TestBench(const Setup& setup, const DeviceInfo& device, WorkloadType type, Session* session,
            CoordinatorLink& link);

  Reply handle(const Request& request);

 private:
  /// A workload with the inputs for one set of sizes.
  struct Instance {
    std::unique_ptr<Workload> workload;
    std::uint64_t seed = 0;
    Config default_config;
    bool prepared = false;
  };

  void carry_out();
  void measure();
  void verify_at_check_sizes();
  void race();
  void sanitize();
  void inspect();
  void compare();

  Scope constants_at(const Scope& sizes) const;
  Workload& ready(const Config& config, const Scope& sizes);
  Measurement run(Workload& workload);
  Measurement checked_run(Workload& workload);
  void check_memory(Workload& workload);
  void fail(Status status, const std::string& detail);

  const Problem& problem_;
  DeviceInfo device_;
  WorkloadType type_;
  Session* session_;
  CoordinatorLink& link_;
  Objective objective_;
  std::map<Scope, Instance> instances_;
  Request request_;
  Reply reply_;
};

}  // namespace ocltune
