#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/device/measurement.hpp"
#include "ocltune/device/opencl.hpp"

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
  bool has_program(const std::string& source, const std::string& options) const;
  /// While one is set, kernel() asks it first, and builds only if it gives a null kernel.
  using KernelFinder = std::function<cl::Kernel(
      const std::string& source, const std::string& options, const std::string& name)>;
  void find_kernels_with(KernelFinder finder) { kernel_finder_ = std::move(finder); }
  /// What the compiler said of the programs built so far.
  std::string build_logs() const;

  /// Enqueues a kernel whose arguments are set. An empty `local` lets the driver choose.
  /// Times are summed by `label`, which defaults to the kernel's name.
  /// Throws Failure where the launch exceeds the device's limits.
  void launch(const cl::Kernel& kernel, const std::vector<std::size_t>& global,
              const std::vector<std::size_t>& local, const std::string& label = "",
              const std::vector<std::size_t>& offset = {});
  /// Waits for the launches since the last call, and gives their time by the device's clock.
  /// Where that clock is useless, the time is the host's. It is 0 where that clock runs too fast.
  Measurement finish();
  /// Forgets a run that failed midway, once its launches have ended.
  void abandon();
  /// Hears of each launch before it is enqueued. What it does before a run's first is not timed.
  using LaunchListener = std::function<void(const cl::Kernel&, bool starts_run)>;
  void listen_to_launches(LaunchListener listener) { launch_listener_ = std::move(listener); }
  /// For a library that builds and launches on this queue by itself.
  void announce(Stage stage) const {
    if (listener_) listener_(stage);
  }

 private:
  struct BuiltProgram {
    std::string source;
    std::string options;
    cl::Program program;
    std::map<std::string, cl::Kernel> kernels;
  };
  struct Launched {
    std::string kernel;
    cl::Event event;
    std::size_t local_bytes = 0;
    /// Set where events are useless.
    std::optional<double> host_ms;
  };

  bool is_new_shape(const cl::Kernel& kernel, const std::string& name,
                    const std::vector<std::size_t>& global, const std::vector<std::size_t>& local);

  DeviceInfo info_;
  StageListener listener_;
  LaunchListener launch_listener_;
  KernelFinder kernel_finder_;
  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::list<BuiltProgram> programs_;
  std::set<std::string> launched_shapes_;
  std::vector<Launched> launched_;
  Stopwatch since_first_launch_;
  /// Tested before the first launch.
  std::optional<bool> has_useful_events_;
  bool compiled_between_launches_ = false;
};

}  // namespace ocltune
