#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"

namespace ocltune {

/// A problem file's buffers, each with the content that a run starts from: its fill, and then
/// whatever the setup writes.
class BufferSet {
 public:
  /// Allocates and fills them for one configuration. `description` outlives it.
  BufferSet(const KernelDescription& description, const Scope& scope,
            const WorkloadContext& context);

  KernelBuffers& all() { return buffers_; }
  KernelBuffer& at(const std::string& name) { return buffers_.at(name); }

  /// Redoes what differs for another configuration: the sizes and fills of scratch buffers, and a
  /// setup that follows the parameters.
  void fit(const Scope& scope);
  /// Poisons the writable buffers that have no content of their own.
  void poison();
  /// Gives the other writable buffers their content again.
  void restore();
  /// Throws Failure (`bad_write`).
  void check_memory();

 private:
  void allocate(const BufferSpec& spec, const Scope& scope);
  void fill_by_commands();
  void run_setup(const Scope& scope);

  const KernelDescription& description_;
  WorkloadContext context_;
  std::set<std::string> tuned_;
  bool setup_follows_parameters_;
  KernelBuffers buffers_;
  /// What the setup has overwritten.
  std::map<std::string, std::optional<std::string>> before_setup_;
  bool setup_is_due_ = false;
  Scope fitted_scope_;
};

}  // namespace ocltune
