#pragma once

#include <vector>

#include "ocltune/measure/workloads/reference.hpp"

namespace ocltune {

/// The type that a configuration keeps each buffer in.
std::vector<Scalar> stored_scalars(const KernelDescription& description, const Scope& scope);

/// Throws Error unless the default, with which the reference runs, keeps each in its own `type`.
void require_stated_types(const KernelDescription& description, const Scope& default_scope);

/// A problem's buffers for the configurations that keep some of them in another real type.
class RetypedBuffers {
 public:
  /// They start from the data of `stated`, rounded. `stated` outlives them.
  RetypedBuffers(KernelDescription description, BufferSet& stated, const Scope& scope,
                 const WorkloadContext& context);
  RetypedBuffers(const RetypedBuffers&) = delete;
  RetypedBuffers& operator=(const RetypedBuffers&) = delete;

  BufferSet& buffers() { return buffers_; }
  /// What the last run left, in the stated types.
  RunOutputs read(const FreshRunner& runner);

 private:
  BufferSet& stated_;
  KernelDescription description_;
  BufferSet buffers_;
};

}  // namespace ocltune
