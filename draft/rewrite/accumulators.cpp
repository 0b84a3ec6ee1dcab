#include <algorithm>

#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

class AccumulatorFinder {
 public:
  AccumulatorFinder(const Program& program, const Node& body, std::set<int> pointers)
      : program_(program), escaping_(escaping_variables(program, body)) {
    // Where a pointer is only ever indexed, no other pointer is derived from it.
    std::map<int, std::size_t> indexed;
    for_each_node(body, [&](const Node& node) {
      if (node.kind == Kind::subscript) ++indexed[node[0].variable];
      if (node.kind != Kind::decay && !(node.kind == Kind::prefix && node.text == "&")) return;
      for_each_node(node, [&](const Node& inner) { pointers.erase(inner.variable); });
    });
    for (const int pointer : pointers) {
      if (indexed[pointer] == count_uses(body, pointer)) pointers_.insert(pointer);
    }
  }

  /// The elements that every pass updates, and that nothing else in the loop can reach.
  std::vector<Node> elements(const Node& loop) const {
    const auto interrupts = [&](const Node& node) {
      return node.kind == Kind::jump || (node.kind == Kind::call && changes_memory(program_, node));
    };
    const auto is_repeatable = [&](const Node& first) {
      return first.kind == Kind::declaration && !has_effects(program_, first);
    };
    if (loop.text != "for" || runs_as_written(program_, loop) || any_node(loop, interrupts) ||
        !std::ranges::all_of(loop[0].children, is_repeatable)) {
      return {};
    }
    std::vector<Node> found;
    for (const Node& statement : loop[2].children) {
      if (!is_plain_assignment(statement) || !is_accumulator(statement[0], loop)) continue;
      const auto is_same = [&](const Node& other) {
        return is_same_expression(other, statement[0]);
      };
      if (std::ranges::none_of(found, is_same)) found.push_back(statement[0]);
    }
    return found;
  }

 private:
  bool is_accumulator(const Node& element, const Node& loop) const {
    if (element.kind != Kind::subscript || !pointers_.contains(element[0].variable) ||
        element.type.kind != Type::Kind::number || element.type.is_volatile ||
        count_uses(loop[0], element[0].variable) > 0) {
      return false;
    }
    std::set<int> changing = updated_variables(program_, loop);
    std::size_t uses = 0;
    for_each_node(loop, [&](const Node& node) {
      if (node.kind == Kind::declaration) changing.insert(node.variable);
      uses += is_same_expression(node, element) ? 1 : 0;
    });
    const auto may_change = [&](const Node& node) {
      if (node.kind == Kind::variable) {
        return private_root(program_, node) < 0 || changing.contains(node.variable) ||
               escaping_.contains(node.variable);
      }
      return node.kind != Kind::constant && node.kind != Kind::symbol &&
             node.kind != Kind::binary && node.kind != Kind::cast;
    };
    return uses > 1 && uses == count_uses(loop, element[0].variable) &&
           !any_node(element[1], may_change);
  }

  const Program& program_;
  std::set<int> escaping_;
  std::set<int> pointers_;
};

}  // namespace

void promote_accumulators(Program& program, Node& body, const std::set<int>& unshared) {
  const AccumulatorFinder finder(program, body, unshared);
  change_nodes(body, [&](Node& loop) {
    const std::vector<Node> elements =
        loop.kind == Kind::loop ? finder.elements(loop) : std::vector<Node>();
    if (elements.empty()) return;
    // A loop that makes no pass must not touch the elements, so its first test is made before it.
    Node test = with_new_variables(program, make_block({loop[0], loop[1]}));
    std::vector<Node> loads;
    std::vector<Node> stores;
    for (const Node& element : elements) {
      const int kept = add_variable(program, number_variable("kept", element.type.element));
      change_nodes(loop, [&](Node& node) {
        if (is_same_expression(node, element)) node = make_variable(program, kept);
      });
      loads.push_back(make_declaration(kept, {element}));
      stores.push_back(make_assignment(element, make_variable(program, kept)));
    }
    loads.push_back(loop);
    loads.insert(loads.end(), stores.begin(), stores.end());
    test[0].children.push_back(
        {.kind = Kind::branch, .children = {test[1], make_block(std::move(loads)), Node{}}});
    loop = std::move(test[0]);
  });
}

}  // namespace ocltune::syntax
