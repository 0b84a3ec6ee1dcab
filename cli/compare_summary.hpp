#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/analysis/comparison/comparison.hpp"
#include "ocltune/base/json_output.hpp"

namespace ocltune::cli {

struct ComparisonReport {
  Plan plan;
  /// The machine's devices, and those of them that were compared.
  std::vector<Device> installed;
  std::vector<Device> devices;
  /// The size that --sweep varies.
  std::optional<std::string> swept;
  /// One for each of its values, in rising order; else just one.
  std::vector<Comparison> comparisons;
};

JsonOutput comparison_json(const ComparisonReport& report);
void print_comparison(const ComparisonReport& report);

}  // namespace ocltune::cli
