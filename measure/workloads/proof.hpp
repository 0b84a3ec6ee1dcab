#pragma once

#include "ocltune/measure/workloads/expected_output.hpp"

namespace ocltune {

/// Tests the comparison itself. Throws Error, naming the output and the mend, if a kernel could
/// pass it without doing the work. An output with an `expect` is taken to be meant as it is.
void require_proof(ExpectedOutputs& outputs, Reference& reference, BufferSet& buffers,
                   const WorkloadContext& context);

/// Throws Error for an output that the reference changes by less than a limit on `error`.
void require_proof_under(double limit, ExpectedOutputs& outputs, const Scope& scope);

}  // namespace ocltune
