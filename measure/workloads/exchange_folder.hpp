#pragma once

#include <set>
#include <string>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"

namespace ocltune {

/// The folder through which a `fill` or `reference` command gets sizes.json and NAME.npy for each
/// input, and leaves NAME.npy for each buffer that it makes.
class ExchangeFolder {
 public:
  /// Writes the buffers that have content, then runs the command. Throws Error if it fails.
  ExchangeFolder(const std::vector<std::string>& command, const KernelBuffers& buffers,
                 const WorkloadContext& context);

  /// What the command wrote for a buffer: all its bytes, or just `leading_bytes`.
  std::string take(const KernelBuffer& buffer, std::size_t leading_bytes) const;

 private:
  std::string program_;
  TemporaryFolder folder_;
};

}  // namespace ocltune
