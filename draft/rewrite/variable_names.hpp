#pragma once

#include <set>
#include <string>
#include <vector>

#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// Renames the variables in `outermost`, and those that the trees declare, so that none hides
/// another, a type, a function or one of `taken`. Declarations can then move freely.
void name_variables(Program& program, const std::vector<int>& outermost,
                    const std::vector<const Node*>& trees, std::set<std::string> taken);

}  // namespace ocltune::syntax
