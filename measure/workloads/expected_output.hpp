#pragma once

#include <list>
#include <string>
#include <vector>

#include "ocltune/measure/workloads/reference.hpp"
#include "ocltune/problem/outputs/compared_part.hpp"

namespace ocltune {

/// One output's right content, in the form in which its `compare` key has it compared.
class ExpectedOutput {
 public:
  /// `buffer` outlives it. `scope` is the reference's.
  ExpectedOutput(const KernelBuffer& buffer, RunOutput content, const Scope& scope);
  ExpectedOutput(const ExpectedOutput&) = delete;
  ExpectedOutput& operator=(const ExpectedOutput&) = delete;

  const KernelBuffer& buffer() const { return buffer_; }
  const std::string& name() const { return buffer_.spec().name; }
  /// The whole buffer, as the reference gave it.
  std::string_view content() const { return content_.bytes; }
  /// False if a stray write has reached the content, as one on a CPU can.
  bool is_intact() const;

  /// What a run left, beside the reference's. `scope` is that run's. The result is valid until the
  /// next call, and no longer than `actual` and `poison`.
  Output beside(std::string_view actual, std::string_view poison, const Scope& scope);
  Output beside(const RunOutput& actual, const Scope& scope) {
    return beside(actual.bytes, actual.poison, scope);
  }

  /// For each compared scalar, what may be put down to rounding. Empty until that is measured.
  std::vector<double>& rounding() { return rounding_; }

 private:
  const KernelBuffer& buffer_;
  RunOutput content_;
  std::size_t hash_;
  ComparedPart part_;
  std::string expected_storage_;
  std::string_view expected_;
  std::string actual_storage_;
  std::string initial_storage_;
  std::vector<double> rounding_;
};

using ExpectedOutputs = std::list<ExpectedOutput>;

}  // namespace ocltune
