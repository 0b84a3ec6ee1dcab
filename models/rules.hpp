#pragma once

#include <string>
#include <vector>

#include "ocltune/models/dataset.hpp"

namespace ocltune {

/// A leaf of a small regression tree.
struct Rule {
  /// "STAGED = 1 and TILE ≥ 32"; empty where it holds for every row.
  std::string condition;
  /// Indices of the inputs for which it holds.
  std::vector<std::size_t> rows;
};

/// Parts the inputs into at most `most` groups of like targets, the lowest first.
/// It makes no split that chance could explain.
std::vector<Rule> find_rules(const std::vector<Variable>& variables,
                             const std::vector<Input>& inputs, const std::vector<double>& targets,
                             std::size_t most);

}  // namespace ocltune
