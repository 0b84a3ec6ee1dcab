#pragma once

#include <optional>
#include <set>
#include <string>

#include "ocltune/measure/workloads/expected_output.hpp"

namespace ocltune {

/// A problem's `verify` command or function, which takes the place of the comparison.
class Verifier {
 public:
  /// The arguments outlive it. `expected` holds what the problem states, which may be nothing.
  Verifier(const KernelDescription& description, const VerifyFunction& function,
           const ExpectedOutputs& expected, BufferSet& buffers, const WorkloadContext& context);

  /// Its complaint about a configuration's outputs, if it has one.
  std::optional<std::string> find_fault(const RunOutputs& actual, const Config& config);
  /// Throws Error if it accepts outputs that no kernel has touched.
  void require_proof();

 private:
  std::optional<std::string> ask(const RunOutputs& actual, const Config& config);

  const KernelDescription& description_;
  const VerifyFunction& function_;
  const ExpectedOutputs& expected_;
  BufferSet& buffers_;
  const WorkloadContext& context_;
  /// Hashes of a configuration with its outputs, which spare a command's start for a repeated run.
  std::set<std::string> accepted_;
};

}  // namespace ocltune
