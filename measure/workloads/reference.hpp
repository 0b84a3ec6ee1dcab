#pragma once

#include <functional>
#include <map>
#include <string>

#include "ocltune/measure/workloads/buffer_set.hpp"
#include "ocltune/measure/workloads/fresh_runner.hpp"
#include "ocltune/measure/workloads/host_reference.hpp"
#include "ocltune/runtime/checks/compared_output.hpp"

namespace ocltune {

RunOutputs read_outputs(const FreshRunner& runner, BufferSet& buffers);

/// Whatever gives a problem's right outputs: each `expect`, and for the others a function, a
/// command, launches, or the default configuration.
class Reference {
 public:
  /// With `has_verify`, the default is not used. The arguments outlive it.
  Reference(const KernelDescription& description, const WorkloadContext& context,
            const ReferenceFunction& function, bool has_verify);

  /// The default configuration's.
  const Scope& scope() const { return scope_; }
  bool is_default() const { return is_default_; }
  bool is_on_device() const { return is_default_ || !description_.reference.empty(); }
  /// "the reference", or "the default" with its values.
  std::string name() const;
  /// What the last call of results() took, without compiling.
  double run_ms() const { return run_ms_; }

  /// For what the buffers now start from. An output for which it knows nothing is left out.
  RunOutputs results(BufferSet& buffers);
  /// The same, but the reference runs in only one of the workers.
  RunOutputs shared_results(BufferSet& buffers);
  /// Runs the reference's launches; or the default, where the reference is not on the device.
  RunOutputs run_on_device(BufferSet& buffers, std::size_t poison_turn);

 private:
  std::string inputs_key(BufferSet& buffers) const;
  std::string expected_by_file_or_formula(const KernelBuffer& buffer) const;
  RunOutputs run_on_host(BufferSet& buffers);

  const KernelDescription& description_;
  const WorkloadContext& context_;
  const ReferenceFunction& function_;
  Scope scope_;
  bool is_default_;
  double run_ms_ = 0;
};

}  // namespace ocltune
