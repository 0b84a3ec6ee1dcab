#pragma once

#include <vector>

#include "ocltune/draft/rewrite/shapes.hpp"

namespace ocltune::syntax {

/// In each pass of a loop, each merged item reads the next element of a row of its own, as in
/// `a[i * n + k]`. The items can then load several passes' elements at once, and transpose them.
struct BlockLoad {
  /// The element, in terms of what is declared outside the loop's body.
  Node place;
  std::vector<const Node*> uses;
};

/// Empty unless the loop counts up by one to a fixed limit, runs every pass to its end, and changes
/// no memory. Its condition then compares the counter with that limit.
std::vector<BlockLoad> find_block_loads(const Program& program, const Shapes& shapes,
                                        const Node& loop);

}  // namespace ocltune::syntax
