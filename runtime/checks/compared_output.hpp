#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/checks/compared_part.hpp"
#include "ocltune/runtime/output.hpp"

namespace ocltune {

/// What an output held when a run ended.
struct RunOutput {
  std::string bytes;
  /// The scalar that it holds where the run wrote nothing.
  std::string poison;
};
/// By name.
using RunOutputs = std::map<std::string, RunOutput>;

/// One output's right content, in the form in which its `compare` key has it compared.
class ComparedOutput {
 public:
  /// Gives what the buffer now starts a run with, unless that is poison.
  using Initial = std::function<std::optional<std::string_view>()>;

  /// `spec` outlives it. `scope` is the reference's.
  ComparedOutput(const PlanBuffer& spec, std::size_t bytes, Initial initial, RunOutput content,
                 const Scope& scope);
  ComparedOutput(const ComparedOutput&) = delete;
  ComparedOutput& operator=(const ComparedOutput&) = delete;

  const std::string& name() const { return spec_.name; }
  const PlanBuffer& spec() const { return spec_; }
  std::size_t bytes() const { return bytes_; }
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
  const PlanBuffer& spec_;
  std::size_t bytes_;
  Initial initial_;
  RunOutput content_;
  std::size_t hash_;
  ComparedPart part_;
  std::string expected_storage_;
  std::string_view expected_;
  std::string actual_storage_;
  std::string initial_storage_;
  std::vector<double> rounding_;
};

}  // namespace ocltune
