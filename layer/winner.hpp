#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/layer/verified_launches.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune::layer {

/// A kernel that the layer has built, with the arguments that it was last given.
struct BuiltKernel {
  Owned<cl_kernel> kernel;
  std::vector<KernelArgument> arguments;
};

/// The builds for one kernel function of the program. Winners with equal source and options share
/// one. A build that failed is kept too, so that it is not tried again.
using BuiltKernels = std::map<std::pair<cl_device_id, std::string>, BuiltKernel>;

/// What is enqueued in place of one of the program's launches.
struct Replacement {
  /// Why there is none, if there is none.
  std::string refusal;
  /// Null where only the ranges change, so that the program's own kernel serves.
  BuiltKernel* built = nullptr;
  /// For each argument: which of the program's it is, or else what it is.
  std::vector<std::optional<std::size_t>> passed_on;
  std::vector<KernelArgument> computed;
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;
  std::vector<std::size_t> offset;

  cl_int enqueue(const Kernel& kernel, Enqueue call) const;
};

/// The best of a captured problem, for one device of one program. Not thread-safe.
class Winner {
 public:
  /// Throws Error for a captured launch that cannot be read.
  Winner(const BestEntry& entry, const Layout& layout, cl_device_id device, DeviceInfo info);

  const BestEntry& entry() const { return entry_; }
  const VerifiedLaunches& verified() const { return verified_; }
  /// How many times more or fewer work-items the launch has than the one that it was timed at.
  double distance_to(const Enqueue& call) const;

  /// For a launch at which it was verified. The first call that needs a build makes it.
  Replacement& replacement(const std::vector<Value>& sizes, cl_kernel original,
                           BuiltKernels& built);

 private:
  Replacement prepare(const Scope& sizes, cl_kernel original, BuiltKernels& built) const;
  void bind_arguments(const Launch& launch, Replacement& replacement) const;
  BuiltKernel& build(const Step& step, const Scope& scope, cl_kernel original,
                     BuiltKernels& built) const;

  const BestEntry& entry_;
  cl_device_id device_;
  DeviceInfo info_;
  VerifiedLaunches verified_;
  double timed_items_ = 1;
  /// The positions of the sizes that do more than pass from the program to the kernel. A scalar
  /// that only counts the launches needs no new replacement for each of its values.
  std::vector<std::size_t> deciding_;
  std::vector<Value> key_;
  std::map<std::vector<Value>, Replacement> replacements_;
};

}  // namespace ocltune::layer
