#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/checks/compared_output.hpp"
#include "ocltune/runtime/checks/rounding.hpp"

namespace ocltune {

/// Measures the rounding of a reference's outputs, once a candidate has failed narrowly.
class RoundingProbe {
 public:
  /// An output of a run, with its own copy of the sides that the run decides.
  struct Held {
    ElementType type;
    std::string actual;
    std::string initial;
  };
  using HeldRun = std::map<ComparedOutput*, Held>;
  /// Gives other content for a buffer, or nothing to leave it as it is.
  using Change = std::function<std::optional<std::string>(const PlanBuffer&, std::string_view)>;
  using Use = std::function<HeldRun(const RunOutputs&)>;
  /// Runs the reference on changed contents, and returns what Use makes of the outputs. It calls
  /// that before it changes the contents back.
  using Run = std::function<HeldRun(const Change&, const Use&)>;

  /// `add_inputs` adds the content of each buffer that has any.
  RoundingProbe(std::vector<ComparedOutput*> outputs, std::function<void(RealInputs&)> add_inputs)
      : outputs_(std::move(outputs)), add_inputs_(std::move(add_inputs)) {}

  /// Whether any rounding could explain `actual`.
  bool is_near(const RunOutputs& actual, const Scope& scope);
  /// After is_near() has said yes, this sets each output's rounding().
  void measure(const Scope& reference_scope, const Run& run);

 private:
  std::vector<ComparedOutput*> outputs_;
  std::function<void(RealInputs&)> add_inputs_;
  RealInputs inputs_;
  std::map<ComparedOutput*, double> most_;
  std::size_t fewest_results_ = SIZE_MAX;
};

}  // namespace ocltune
