#pragma once

#include <map>
#include <span>

#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/opencl_calls.hpp"

namespace ocltune {

/// The driver did not take an argument for the kernel's parameter.
class ArgumentRefused : public Error {
 public:
  using Error::Error;
};

/// The options that a launch's program is built with, for the tuner and for applications alike.
std::string run_options(const Plan& plan, const Step& launch, const Scope& scope);

struct BufferView {
  cl_mem memory = nullptr;
  ElementType type;
  std::size_t bytes = 0;
};

/// What differs between a run in the tuner and one in an application.
class RunTarget {
 public:
  virtual ~RunTarget() = default;

  virtual cl_kernel kernel(const Step& step) = 0;
  /// `name` is that of the memory, after any swaps.
  virtual BufferView buffer(const std::string& name) = 0;
  /// The queue for the next command, which must start after all earlier ones have ended.
  virtual cl_command_queue queue() = 0;
  /// The kernel's arguments are set.
  virtual void enqueue(cl_kernel kernel, const Launch& launch) = 0;
};

/// Runs a plan's steps on a device: their arguments, loops, swaps and read-backs.
/// It throws ArgumentRefused, OpenClError, and Error for a bad expression.
class PlanRunner {
 public:
  /// `plan` and `target` outlive it.
  PlanRunner(const Plan& plan, cl_context context, RunTarget& target)
      : plan_(plan), context_(context), target_(target) {}

  /// Returns what the names refer to in the end. `scope` gains what the steps read back.
  BufferNames run(std::span<const Step> steps, Scope& scope);
  void launch(const Launch& launch);

 private:
  void set_argument(cl_kernel kernel, cl_uint index, const BoundArgument& argument,
                    std::vector<Owned<cl_mem>>& sub_buffers);
  cl_sampler sampler(const Argument& argument);
  void clear(const std::string& flag);
  std::string read(const BufferView& buffer, std::size_t offset, std::size_t bytes);
  Value read_number(const std::string& name, std::size_t index);

  const Plan& plan_;
  cl_context context_;
  RunTarget& target_;
  std::map<const Argument*, Owned<cl_sampler>> samplers_;
};

}  // namespace ocltune
