#pragma once

#include <list>

#include "ocltune/runtime/online/copy_run.hpp"

namespace ocltune {

/// What the default configuration computes from one set of contents, to check others against.
class DefaultResults {
 public:
  /// Runs the default. `plan` is that of `reference`, and both outlive it.
  DefaultResults(const BoundPlan& plan, CopyRun& reference, Contents contents);

  const Contents& contents() const { return contents_; }
  /// False where a kernel could match these results without doing its work, as with zeros for
  /// input.
  bool proves_something();
  /// Runs a plan that has loaded contents(), and says what it did wrong, if anything.
  std::optional<std::string> find_fault(CopyRun& run, std::size_t poison_turn);
  /// The same for the default's own second run.
  std::optional<std::string> fault_of_default();

 private:
  void measure_rounding_if_near(const RunOutputs& actual, const Scope& scope);

  CopyRun& reference_;
  Contents contents_;
  /// For measuring the rounding, during which `current_` points to them.
  Contents changed_;
  const Contents* current_ = &contents_;
  std::list<ComparedOutput> outputs_;
  const BoundPlan& plan_;
  bool knows_rounding_ = false;
};

}  // namespace ocltune
