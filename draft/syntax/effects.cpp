#include "ocltune/draft/syntax/effects.hpp"

#include <algorithm>
#include <array>

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

const Node* find_in(const Program& program, const Node& root,
                    const std::function<bool(const Node&)>& test, std::set<const Function*>& seen) {
  if (test(root)) return &root;
  for (const Node& child : root.children) {
    if (const Node* found = find_in(program, child, test, seen)) return found;
  }
  const Function* callee = root.kind == Kind::call ? program.find(root.text) : nullptr;
  return callee != nullptr && seen.insert(callee).second
             ? find_in(program, callee->body, test, seen)
             : nullptr;
}

void add_escaping(const Program& program, const Node& node, std::set<int>& variables) {
  if (node.kind == Kind::decay || (node.kind == Kind::prefix && node.text == "&")) {
    variables.insert(private_root(program, node[0]));
  }
  for (const Node& child : node.children) {
    const bool is_indexed = node.kind == Kind::subscript && child.kind == Kind::decay;
    add_escaping(program, is_indexed ? child[0] : child, variables);
  }
}

}  // namespace

BuiltIn built_in_kind(const Node& call) {
  const std::string& name = call.text;
  constexpr std::array queries = {"get_global_id", "get_global_size", "get_global_offset",
                                  "get_local_id",  "get_local_size",  "get_group_id",
                                  "get_num_groups"};
  if (std::ranges::count(queries, name) > 0) return BuiltIn::asks_position;
  if (name == "barrier" || name == "work_group_barrier") return BuiltIn::barrier;
  for (const char* part : {"group", "linear_id", "enqueue", "pipe"}) {
    if (name.find(part) != std::string::npos) return BuiltIn::cooperates;
  }
  if (name.starts_with("atom")) return BuiltIn::atomic;
  if (name.starts_with("vload") || name.starts_with("read_image")) return BuiltIn::reads;
  const bool takes_pointer = std::ranges::any_of(call.children, [](const Node& argument) {
    return argument.type.kind == Type::Kind::pointer;
  });
  return takes_pointer || call.type.kind == Type::Kind::none ? BuiltIn::writes : BuiltIn::computes;
}

bool is_built_in(const Program& program, const Node& node, BuiltIn kind) {
  return node.kind == Kind::call && program.find(node.text) == nullptr &&
         built_in_kind(node) == kind;
}

const Node* find_reached(const Program& program, const Node& root,
                         const std::function<bool(const Node&)>& test) {
  std::set<const Function*> seen;
  return find_in(program, root, test, seen);
}

bool is_update(const Node& node) {
  return node.kind == Kind::assignment || node.kind == Kind::postfix ||
         (node.kind == Kind::prefix && (node.text == "++" || node.text == "--"));
}

int private_root(const Program& program, const Node& place) {
  if (place.kind == Kind::variable) {
    return program.variables[place.variable].space == AddressSpace::in_private ? place.variable
                                                                               : -1;
  }
  if (place.kind == Kind::subscript && place[0].kind == Kind::decay) {
    return private_root(program, place[0][0]);
  }
  const bool is_part =
      place.kind == Kind::swizzle || (place.kind == Kind::member && place.text.starts_with('.'));
  return is_part ? private_root(program, place[0]) : -1;
}

bool changes_memory(const Program& program, const Node& root) {
  return find_reached(program, root, [&](const Node& node) {
           if (node.type.is_volatile) return true;
           if (is_update(node)) return private_root(program, node[0]) < 0;
           if (node.kind != Kind::call || program.find(node.text) != nullptr) return false;
           const BuiltIn kind = built_in_kind(node);
           return kind != BuiltIn::computes && kind != BuiltIn::reads &&
                  kind != BuiltIn::asks_position;
         }) != nullptr;
}

bool has_effects(const Program& program, const Node& root) {
  return any_node(root, is_update) || changes_memory(program, root);
}

std::set<int> updated_variables(const Program& program, const Node& root) {
  std::set<int> variables;
  for_each_node(root, [&](const Node& node) {
    if (is_update(node)) variables.insert(private_root(program, node[0]));
  });
  variables.erase(-1);
  return variables;
}

std::set<int> escaping_variables(const Program& program, const Node& root) {
  std::set<int> variables;
  add_escaping(program, root, variables);
  variables.erase(-1);
  return variables;
}

const Node* find_group_use(const Program& program, const Function& kernel) {
  return find_reached(program, kernel.body, [&](const Node& node) {
    if (node.kind == Kind::variable) return node.type.space == AddressSpace::in_local;
    if (node.kind != Kind::call || program.find(node.text) != nullptr) return false;
    const BuiltIn kind = built_in_kind(node);
    return kind == BuiltIn::barrier || kind == BuiltIn::cooperates ||
           (kind == BuiltIn::asks_position && !node.text.starts_with("get_global_"));
  });
}

}  // namespace ocltune::syntax
