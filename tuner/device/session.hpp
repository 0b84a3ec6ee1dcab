#pragma once

#include <list>
#include <set>
#include <string>
#include <vector>

#include "ocltune/tuner/device/devices.hpp"
#include "ocltune/tuner/device/measurement.hpp"
#include "ocltune/tuner/device/opencl.hpp"

namespace ocltune {

/// A context and a profiling queue on one device, with the programs built on it.
class Session {
 public:
  /// Without a listener, nothing is announced.
  explicit Session(const Device& device, StageListener listener = {});

  const DeviceInfo& info() const { return info_; }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }

  /// Built once for each source and options. Throws Failure with the compiler's log.
  cl::Program program(const std::string& source, const std::string& options);
  /// Throws Failure if the program has no such kernel.
  cl::Kernel kernel(const std::string& source, const std::string& options, const std::string& name);
  /// What the compiler said of the programs built so far.
  std::string build_logs() const;

  /// Enqueues a kernel whose arguments are set. An empty `local` lets the driver choose.
  /// Throws Failure where the launch exceeds the device's limits.
  void launch(const cl::Kernel& kernel, const std::vector<std::size_t>& global,
              const std::vector<std::size_t>& local);
  /// Waits for the launches since the last call, and gives their time by the device's clock.
  Measurement finish();

 private:
  struct BuiltProgram {
    std::string key;
    cl::Program program;
  };
  struct Launched {
    std::string kernel;
    cl::Event event;
  };

  DeviceInfo info_;
  StageListener listener_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::list<BuiltProgram> programs_;
  std::set<std::string> launched_shapes_;
  std::vector<Launched> launched_;
  bool compiled_between_launches_ = false;
};

}  // namespace ocltune
