#pragma once

#include <optional>
#include <string>

#include "ocltune/measure/workloads/expected_output.hpp"

namespace ocltune {

/// Finds out whether outputs that differ from the reference's are the candidate's fault. It runs
/// the reference again for that, but only when it must, and keeps what it has learned.
class FaultReview {
 public:
  /// The arguments outlive it.
  FaultReview(ExpectedOutputs& outputs, Reference& reference, BufferSet& buffers,
              const WorkloadContext& context);

  /// Nothing if rounding explains the difference. Throws Error if the reference is at fault.
  /// `actual` are the outputs of `config`, whose scope is `scope`.
  std::optional<std::string> review(const RunOutputs& actual, const Config& config,
                                    const Scope& scope);

 private:
  std::optional<std::string> mismatch_beyond_rounding(const RunOutputs& actual, const Scope& scope);
  void measure_rounding_if_near(const RunOutputs& actual, const Scope& scope);
  void refuse_partial_default(const RunOutputs& actual, const Config& config, const Scope& scope);
  void refuse_unsteady_reference();
  [[noreturn]] void refuse_as_unsteady(const std::string& mismatch) const;

  ExpectedOutputs& outputs_;
  Reference& reference_;
  BufferSet& buffers_;
  const WorkloadContext& context_;
  bool knows_rounding_ = false;
  bool is_known_steady_ = false;
};

}  // namespace ocltune
