#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// The user's own deadlines. Unset ones adapt.
struct Timeouts {
  std::optional<double> run_seconds;
  std::optional<double> build_seconds;
};

struct PoolSettings {
  /// An index, "cpu", "gpu" or part of a name. Empty: the first GPU, else the first device.
  /// `tune` also takes "all", "gpus" and a list with commas.
  std::string device;
  /// 0: one a core, up to four a device, for kernels; one for a command, or with a launcher.
  std::size_t workers = 0;
  Timeouts timeouts;
  /// Set it, from any thread or a signal handler, to stop at once.
  const std::atomic<bool>* cancel = nullptr;
  /// A program, with arguments, under which workers run on this host.
  std::vector<std::string> wrapper;
  std::optional<Scope> device_properties;
  /// A program, with arguments, that starts a worker elsewhere: srun, ssh, a container runner.
  /// %w in an argument becomes the worker's number, from 0.
  std::vector<std::string> launcher;
  /// The program that serves as a worker, such as the `ocltune` command. With a launcher, this is
  /// its path where the launcher starts it. Empty: this program, which must call serve_if_worker().
  std::string worker_program;
  /// Gets a sentence when a worker is lost, cannot start, is long queued or is set aside.
  std::function<void(const std::string&)> on_notice;
};

/// No worker can use the device any more.
class DeviceLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Cancellation came before there was anything to report.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : runtime_error("interrupted") {}
};

}  // namespace ocltune
