#include "ocltune/draft/rewrite/positions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/draft/syntax/effects.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::syntax {

std::vector<Position> replace_position_queries(Program& program, Function& kernel,
                                               std::size_t dimensions, const std::string& prefix) {
  const auto asks = [&](const Node& node) {
    return is_built_in(program, node, BuiltIn::asks_position);
  };
  const auto cooperates = [&](const Node& node) {
    return is_built_in(program, node, BuiltIn::cooperates);
  };
  if (const Node* call = find_reached(program, kernel.body, cooperates)) {
    throw Error(call->place + ": " + call->text + " involves other work-items");
  }
  std::vector<Function> copies;
  for (const Function* helper : reached_from(program, kernel)) {
    if (helper == &kernel || find_reached(program, helper->body, asks) == nullptr) continue;
    copies.push_back(*helper);
  }
  std::vector<Node*> bodies = {&kernel.body};
  for (Function& copy : copies) bodies.push_back(&copy.body);

  std::vector<Position> positions;
  const auto replace = [&](Node& node) {
    if (!asks(node)) return;
    if (!node[0].has_number) throw Error(node.place + ": the axis is not a constant");
    const auto axis = static_cast<std::size_t>(node[0].number);
    if (axis >= dimensions) {
      const bool counts = node.text.ends_with("size") || node.text.ends_with("groups");
      node = make_constant(counts ? "((size_t)1)" : "((size_t)0)", node.type.element);
      return;
    }
    auto found = std::ranges::find_if(positions, [&](const Position& known) {
      return known.query == node.text && known.axis == axis;
    });
    if (found == positions.end()) {
      const Variable variable{fmt::format("ot_{}{}", node.text.substr(4), axis), node.type,
                              "size_t @"};
      found = positions.insert(found, {node.text, axis, add_variable(program, variable)});
    }
    node = make_variable(program, found->variable);
  };
  for (Node* body : bodies) change_nodes(*body, replace);

  const auto pass_on = [&](Node& node) {
    if (node.kind != Node::Kind::call ||
        std::ranges::count(copies, node.text, &Function::name) == 0) {
      return;
    }
    node.text.insert(0, prefix);
    for (const Position& position : positions) {
      node.children.push_back(make_variable(program, position.variable));
    }
  };
  for (Node* body : bodies) change_nodes(*body, pass_on);
  for (Function& copy : copies) {
    copy.name.insert(0, prefix);
    for (const Position& position : positions) copy.parameters.push_back(position.variable);
    program.functions.push_back(std::move(copy));
  }
  return positions;
}

}  // namespace ocltune::syntax
