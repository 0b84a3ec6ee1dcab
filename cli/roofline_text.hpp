#pragma once

#include <optional>
#include <string>

#include "ocltune/analysis/comparison/variants.hpp"
#include "ocltune/cli/json_output.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

// Both reports probe a device briefly where the store lacks a ceiling that they need. If that
// fails, they say so on standard error and give no floor.
namespace ocltune::cli {

/// How near a winner comes to its device's limits. Empty where the problem states no counts.
class WinnerRoofline {
 public:
  /// Throws nothing that would cost the tuning result.
  WinnerRoofline(const Problem& problem, const TuneSettings& settings, const TuneResult& result);

  JsonOutput json() const;
  void print() const;

 private:
  std::optional<Work> work_;
  double time_ms_ = 0;
  Rates ceilings_;
  std::optional<Floor> floor_;
  /// Why the winner is faster than its floor, if it is.
  std::optional<std::string> explanation_;
};

/// The variants with the lowest floors. Empty where the problem states no counts.
class VariantFloors {
 public:
  VariantFloors(const Problem& problem, const Space& space, const ProblemOptions& options);

  void add_to(JsonOutput& json) const;
  void print() const;

 private:
  std::optional<DeviceInfo> device_;
  Variants variants_;
  std::size_t count_ = 0;
  Rates ceilings_;
};

}  // namespace ocltune::cli
