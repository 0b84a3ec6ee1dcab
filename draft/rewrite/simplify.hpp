#pragma once

#include <set>

#include "ocltune/draft/syntax/tree.hpp"

/// Steps that bring a kernel's body into the few forms that merged work-items can run together.
/// None changes what a work-item computes. The body has no `goto`.
namespace ocltune::syntax {

bool is_plain_assignment(const Node& node);
std::size_t count_uses(const Node& root, int variable);

/// A `switch`, or a branch or loop whose condition has effects. Each work-item runs it as written.
bool runs_as_written(const Program& program, const Node& statement);

/// Moves what follows an early return into the other branch, and puts helpers' bodies in the place
/// of their calls, where the order of effects allows that.
Node with_calls_inlined(Program& program, Node body);

/// Gives each loop a counter of its own, where the source shares one between loops.
void separate_counters(Program& program, Node& body);

/// A struct of numbers becomes a variable for each member, unless it is needed as a whole.
void split_structs(Program& program, Node& body);

/// In `int2 p = (int2)(x, y)`, each component gets a variable of its own, which `p.x` then reads.
void name_components(Program& program, Node& body);

/// `a += b` and `++a` become `a = a + b`; an array's first values become assignments; and
/// `if (c) a = b` becomes `a = c ? b : a`.
void expand_assignments(const Program& program, Node& body);

/// `for (i = x - r; i <= x + r; ++i)` comes to count from -r to r, as all items then do alike.
void count_from_offsets(Program& program, Node& body);

/// Keeps an element that a loop updates in a variable. `unshared` are the pointer parameters whose
/// memory no other reaches.
void promote_accumulators(Program& program, Node& body, const std::set<int>& unshared);

/// A copy in which each variable that it declares is a new one. `replaced` maps further variables.
Node with_new_variables(Program& program, Node node, std::map<int, int> replaced = {});

}  // namespace ocltune::syntax
