#pragma once

#include <string>
#include <vector>

#include "ocltune/measure/workloads/signature_workload.hpp"

namespace ocltune {

struct PoolSettings;

struct CompiledSource {
  std::vector<KernelSignature> kernels;
  /// The macros without which it does not build, with values that let it.
  Config missing_macros;
};

/// Compiles in a worker process. Throws Error with the log, or if the compiler crashes or hangs.
CompiledSource ask_compiler(const std::string& source, const std::string& options,
                            const PoolSettings& settings);

}  // namespace ocltune
