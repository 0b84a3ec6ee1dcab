#include "ocltune/models/failure_model.hpp"

#include <algorithm>

namespace ocltune {
namespace {

constexpr std::size_t most_rows = 5000;
constexpr std::size_t most_combined_variables = 16;

// What exhausts a device is mostly a product: work-items in a group, or bytes in a tile.
std::vector<Combination> products_of(const std::vector<Variable>& variables) {
  std::vector<std::size_t> among;
  for (std::size_t i = 0; i < variables.size() && among.size() < most_combined_variables; ++i) {
    if (can_combine(variables[i])) among.push_back(i);
  }
  std::vector<Combination> all = combinations_of(variables, among);
  std::erase_if(all, [](const Combination& one) { return one.kind != Combination::Kind::product; });
  return all;
}

}  // namespace

FailureModel::FailureModel(const Dataset& data)
    : features_(data.variables, products_of(data.variables)) {
  if (data.rows.size() < 2 || std::ranges::none_of(data.rows, &Dataset::Row::has_failed)) {
    return;
  }
  std::vector<Dataset::Row> rows;
  std::sample(data.rows.begin(), data.rows.end(), std::back_inserter(rows), most_rows, Random());
  std::vector<Input> inputs;
  std::vector<double> failures;
  for (const Dataset::Row& row : rows) {
    inputs.push_back(row.point);
    failures.push_back(row.has_failed() ? 1 : 0);
  }
  trees_ = grow_forest(features_.encode(inputs), failures, 2 * forest_folds, 0);
}

std::vector<double> FailureModel::chances(const std::vector<Input>& inputs) const {
  if (trees_.empty()) return std::vector<double>(inputs.size());
  std::vector<double> shares = summed_predictions(trees_, features_.encode(inputs));
  for (double& share : shares) share /= static_cast<double>(trees_.size());
  return shares;
}

}  // namespace ocltune
