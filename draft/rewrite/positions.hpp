#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// A variable that stands for a call such as get_global_id(0).
struct Position {
  std::string query;
  std::size_t axis = 0;
  int variable = -1;
};

/// Replaces each such call by a variable, since a merged work-item has several positions. Helpers
/// that ask are copied, with `prefix` before their names and the variables as further parameters.
/// Throws Error, naming the line, where the position cannot be followed.
std::vector<Position> replace_position_queries(Program& program, Function& kernel,
                                               std::size_t dimensions, const std::string& prefix);

}  // namespace ocltune::syntax
