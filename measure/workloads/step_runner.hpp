#pragma once

#include <string>
#include <vector>

#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune {

/// A list of steps, compiled for one configuration.
class StepRunner {
 public:
  /// Throws Failure if a launch cannot be built, or does not fit its kernel or the device.
  StepRunner(const std::vector<Step>& steps, Scope scope, const WorkloadContext& context);

  const Scope& scope() const { return scope_; }
  /// Throws Error unless each struct's file is as long as the struct; drivers do not check that.
  void check_struct_sizes() const;
  Measurement run(KernelBuffers& buffers);
  /// What the names referred to when the last run ended.
  const BufferNames& final_names() const { return final_names_; }

 private:
  const cl::Kernel& kernel_for(const Step& step);
  void launch(const Launch& launch, KernelBuffers& buffers);

  const std::vector<Step>& steps_;
  Scope scope_;
  const Problem& problem_;
  Session& session_;
  std::string options_;
  std::map<const Step*, cl::Kernel> kernels_;
  /// Tell apart the launches of one kernel.
  std::map<const Step*, std::string> labels_;
  BufferNames final_names_;
};

}  // namespace ocltune
