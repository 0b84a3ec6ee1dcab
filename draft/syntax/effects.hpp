#pragma once

#include <set>

#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// What a call of a built-in function does.
enum class BuiltIn {
  /// Its result follows from its arguments.
  computes,
  reads,
  writes,
  atomic,
  barrier,
  /// get_global_id and the others that take an axis.
  asks_position,
  /// It involves other work-items in some other way, as sub-groups and asynchronous copies do.
  cooperates,
};

BuiltIn built_in_kind(const Node& call);

/// Whether the node itself is a call of a built-in function of that kind.
bool is_built_in(const Program& program, const Node& node, BuiltIn kind);

/// The first node that passes the test, here or in a function that is called from here.
const Node* find_reached(const Program& program, const Node& root,
                         const std::function<bool(const Node&)>& test);

/// An assignment, an increment or a decrement. Its first child is what it changes.
bool is_update(const Node& node);

/// The private variable of which `place` is the whole or a part; -1 if it is none.
int private_root(const Program& program, const Node& place);

/// Whether it changes memory other than private variables, or reads what is volatile.
bool changes_memory(const Program& program, const Node& root);
/// That, or it changes a variable.
bool has_effects(const Program& program, const Node& root);

/// The private variables that it updates.
std::set<int> updated_variables(const Program& program, const Node& root);
/// The private variables to which it makes pointers.
std::set<int> escaping_variables(const Program& program, const Node& root);

/// What makes a kernel depend on its work-group: a query, a barrier, local memory. Null if nothing.
const Node* find_group_use(const Program& program, const Function& kernel);

}  // namespace ocltune::syntax
