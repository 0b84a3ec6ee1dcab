#include "ocltune/draft/syntax/tree.hpp"

#include <algorithm>
#include <set>

namespace ocltune::syntax {

const Function* Program::find(const std::string& name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? nullptr : &*found;
}

void for_each_node(const Node& root, const std::function<void(const Node&)>& visit) {
  visit(root);
  for (const Node& child : root.children) for_each_node(child, visit);
}

void change_nodes(Node& root, const std::function<void(Node&)>& change) {
  for (Node& child : root.children) change_nodes(child, change);
  change(root);
}

bool any_node(const Node& root, const std::function<bool(const Node&)>& test) {
  return test(root) || std::ranges::any_of(
                           root.children, [&](const Node& child) { return any_node(child, test); });
}

std::vector<const Function*> reached_from(const Program& program, const Function& function) {
  std::vector<const Function*> reached;
  std::set<const Function*> seen = {&function};
  const std::function<void(const Function&)> add = [&](const Function& caller) {
    for_each_node(caller.body, [&](const Node& node) {
      const Function* callee = node.kind == Node::Kind::call ? program.find(node.text) : nullptr;
      if (callee != nullptr && seen.insert(callee).second) add(*callee);
    });
    reached.push_back(&caller);
  };
  add(function);
  return reached;
}

bool is_same_expression(const Node& one, const Node& other) {
  return one.kind == other.kind && one.text == other.text && one.variable == other.variable &&
         std::ranges::equal(one.children, other.children, is_same_expression);
}

const Node& without_casts(const Node& node) {
  return node.kind == Node::Kind::cast ? without_casts(node[0]) : node;
}

Type number_type(ElementType element) {
  return {.kind = Type::Kind::number,
          .element = element,
          .has_element = true,
          .bytes = element.bytes()};
}

Node make_variable(const Program& program, int variable) {
  return {.kind = Node::Kind::variable,
          .type = program.variables.at(variable).type,
          .variable = variable};
}

Node make_constant(std::string text, ElementType element) {
  return {Node::Kind::constant, std::move(text), number_type(element)};
}

Node make_block(std::vector<Node> statements) {
  return {.kind = Node::Kind::block, .children = std::move(statements)};
}

Node make_assignment(Node target, Node value) {
  const Type type = target.type;
  return {Node::Kind::assignment, "=", type, {std::move(target), std::move(value)}};
}

Node make_declaration(int variable, std::vector<Node> value) {
  return {.kind = Node::Kind::declaration, .children = std::move(value), .variable = variable};
}

int add_variable(Program& program, Variable variable) {
  program.variables.push_back(std::move(variable));
  return static_cast<int>(program.variables.size()) - 1;
}

Variable number_variable(const std::string& name, ElementType element) {
  return {name, number_type(element), element.name() + " @"};
}

}  // namespace ocltune::syntax
