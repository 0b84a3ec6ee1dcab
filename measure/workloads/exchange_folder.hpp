#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/measure/workloads/kernel_buffer.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

/// One version of a buffer's content, which a command finds as NAME.npy.
struct ExchangedArray {
  std::string name;
  const KernelBuffer& buffer;
  std::string_view bytes;
};

/// What each buffer that has content starts from.
std::vector<ExchangedArray> initial_arrays(const KernelBuffers& buffers);

/// The command ran, and did not end with status 0.
class CommandFailed : public Error {
 public:
  using Error::Error;
};

/// The folder through which a `fill`, `reference` or `verify` command gets sizes.json and the
/// arrays, and leaves NAME.npy for each buffer that it makes. A command that names one of the
/// problem's functions gets and gives them in memory instead.
class ExchangeFolder {
 public:
  /// Writes the arrays, then runs the command, which may name the parameters of `config`.
  /// Throws Error.
  ExchangeFolder(const std::vector<std::string>& command, const std::vector<ExchangedArray>& arrays,
                 const WorkloadContext& context, const Config& config = {});

  /// What the command wrote for a buffer: all its bytes, or just `leading_bytes`.
  Bytes take(const KernelBuffer& buffer, std::size_t leading_bytes) const;

 private:
  void call(const std::string& function, const std::vector<ExchangedArray>& arrays,
            const WorkloadContext& context, const Config& config);

  std::string program_;
  /// Unset for a function.
  std::optional<TemporaryFolder> folder_;
  NamedBytes returned_;
};

}  // namespace ocltune
