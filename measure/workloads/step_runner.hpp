#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"
#include "ocltune/runtime/plan_runner.hpp"

namespace ocltune {

/// A list of steps, compiled for one configuration, which it runs and times in a session.
class StepRunner : private RunTarget {
 public:
  /// Comes once a kernel's arguments are set, just before it is enqueued.
  using LaunchHook = std::function<void(const cl::Kernel&, const Launch&)>;

  /// Throws Failure if a launch cannot be built, or does not fit its kernel or the device.
  /// `steps` and `context` outlive it.
  StepRunner(const std::vector<Step>& steps, Scope scope, const WorkloadContext& context);
  StepRunner(const StepRunner&) = delete;
  StepRunner& operator=(const StepRunner&) = delete;

  /// Those that the constructor would build. It throws as that does.
  static std::vector<ProgramText> programs(const std::vector<Step>& steps, const Scope& scope,
                                           const WorkloadContext& context);

  const Scope& scope() const { return scope_; }
  /// Throws Error unless each struct is given as many bytes as it has; drivers do not check that.
  void check_struct_sizes() const;
  Measurement run(KernelBuffers& buffers, LaunchHook before_launch = {});
  /// Enqueues `count` runs at once, and waits for them.
  void run_untimed(KernelBuffers& buffers, std::size_t count);
  /// What the names referred to when the last run ended.
  const BufferNames& final_names() const { return final_names_; }

 private:
  const cl::Kernel& kernel_for(const Step& step);
  void enqueue_run(KernelBuffers& buffers, LaunchHook before_launch);

  cl_kernel kernel(const Step& step) override { return kernel_for(step)(); }
  BufferView buffer(const std::string& name) override;
  cl_command_queue queue() override { return session_.queue()(); }
  void enqueue(cl_kernel kernel, const Launch& launch) override;

  const std::vector<Step>& steps_;
  Scope scope_;
  const WorkloadContext& context_;
  Session& session_;
  PlanRunner runner_;
  std::map<const Step*, cl::Kernel> kernels_;
  /// Tell apart the launches of one kernel, in the order of the file.
  std::map<const Step*, std::string> labels_;
  KernelBuffers* buffers_ = nullptr;
  LaunchHook before_launch_;
  BufferNames final_names_;
};

}  // namespace ocltune
