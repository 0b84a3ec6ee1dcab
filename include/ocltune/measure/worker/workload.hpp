#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/device/failure.hpp"
#include "ocltune/device/measurement.hpp"
#include "ocltune/problem/output.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

class Session;
class SharedReferences;
struct Device;
struct DeploymentHooks;

/// One set of inputs for a problem. The problem and the session outlive the workload.
struct WorkloadContext {
  const Problem& problem;
  /// Null where the problem needs no device.
  Session* session = nullptr;
  /// The problem's own, or one of its `check_sizes` laid over them.
  Scope sizes;
  /// `sizes` with the device's properties.
  Scope constants;
  /// Random inputs and poison follow from it.
  std::uint64_t seed = 0;
  Config default_config;
  /// False where `outputs` will not be compared, so that `prepare` may leave the reference out.
  bool needs_reference = true;
  /// The problem does not state these sizes, and need not work at them.
  bool sizes_are_derived = false;
  /// False where the default is only being looked at, so that its outputs need prove nothing.
  bool needs_proof = true;
  /// What a slow reference gave in this worker or another. May be null.
  SharedReferences* references = nullptr;
};

/// What the choice of further checks needs to know of the reference.
struct ReferenceFacts {
  double run_ms = 0;
  std::size_t output_bytes = 0;
  bool leaves_unwritten = false;
};

/// What a session builds a program from.
struct ProgramText {
  std::string source;
  std::string options;

  bool operator==(const ProgramText&) const = default;
};

/// Thrown by `prepare` at a check size that cannot be checked, such as one that a file cannot feed.
class SizesSkipped : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What a worker measures, on one set of inputs. A bad candidate throws Failure or cl::Error.
///
/// A checked run is: build, prepare (the first time), poison, run, check_memory, find_fault.
/// Timed runs follow as further calls of run.
class Workload {
 public:
  virtual ~Workload() = default;

  /// Compiles `config` and makes it the one that runs. Quick for one that was built before.
  virtual void build(const Config& config) = 0;
  /// Optional: the programs from which `build` would ask the session for kernels. A search can then
  /// build those of several configurations as one.
  virtual std::vector<ProgramText> programs(const Config& /*config*/) { return {}; }
  /// Makes the inputs and the reference's outputs. Whatever it throws is the problem's fault.
  virtual void prepare() = 0;
  /// Overwrites what earlier runs left in outputs and scratch memory.
  virtual void poison() {}
  virtual Measurement run() = 0;
  /// Keeps the device as busy as it can with `count` runs, for a power meter.
  virtual void run_repeatedly(std::size_t count) {
    for (; count > 0; --count) run();
  }
  /// Throws Failure (`bad_write`) if a run wrote outside its buffers, or into an input.
  virtual void check_memory() {}
  /// Valid until the next call of any method.
  virtual std::vector<Output> outputs() = 0;

  /// True where each run starts from the same state, with or without `poison`. The outputs of
  /// timed runs are then compared too.
  virtual bool restarts_each_run() const { return false; }
  /// Chooses other poison for the next checked run. Turn 0 is the usual kind.
  virtual void vary_poison(std::size_t /*turn*/) {}
  /// What is wrong with the last run's outputs, if anything.
  virtual std::optional<std::string> find_fault() {
    for (const Output& output : outputs()) {
      if (auto mismatch = find_mismatch(output)) return mismatch;
    }
    return std::nullopt;
  }
  /// May run the reference again, to see whether a fault is only rounding (then it gives nothing),
  /// or the reference's own. Whatever it throws is the problem's fault.
  virtual std::optional<std::string> review_fault(std::string fault) { return fault; }
  virtual ReferenceFacts reference_facts() const { return {}; }
  /// The outputs as they lie in memory, where `outputs` gives them sorted or summed.
  virtual std::vector<Output> whole_outputs() { return outputs(); }

  /// For `compare`: does the preparation and the transfers that an application would need around
  /// one run of the built configuration, and gives their time.
  virtual double overhead_ms() { return 0; }
  /// For `compare`: runs the plain host code once, if there is any, and gives its time.
  virtual std::optional<double> host_baseline_ms() { return std::nullopt; }
};

struct WorkloadType {
  std::string name;
  /// Should be quick: the work belongs in `prepare`.
  std::function<std::unique_ptr<Workload>(const WorkloadContext&)> create;
  /// Optional: further "device." properties for the problem's expressions, such as a library's own
  /// settings for this device. May throw Error.
  std::function<Scope(const Problem&, const Device&)> device_properties;
  /// Optional: what tune() does with the winners afterwards.
  const DeploymentHooks* deployment = nullptr;
};

}  // namespace ocltune
