#include "ocltune/draft/rewrite/simplify.hpp"

#include <algorithm>
#include <optional>

#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

constexpr std::int64_t max_expanded_elements = 64;

/// The assignment with which a loop starts the variable afresh, if there is one.
Node* first_value_in(Node& node, int variable) {
  if (node.kind != Kind::loop) return nullptr;
  for (Node& first : node[0].children) {
    if (count_uses(first, variable) == 0) continue;
    const bool restarts = is_plain_assignment(first) && first[0].kind == Kind::variable &&
                          first[0].variable == variable && count_uses(first, variable) == 1;
    return restarts ? &first : nullptr;
  }
  return nullptr;
}

void find_counting_loops(Node& node, int variable, std::vector<Node*>& loops) {
  if (first_value_in(node, variable) != nullptr) return loops.push_back(&node);
  for (Node& child : node.children) find_counting_loops(child, variable, loops);
}

Node converted(Node value, const Type& type) {
  if (value.type.kind == type.kind && value.type.element.name() == type.element.name())
    return value;
  return {Kind::cast, "", type, {std::move(value)}};
}

Node integer(std::int64_t number) {
  Node node = make_constant(std::to_string(number), {Scalar::i32});
  node.has_number = true;
  node.number = number;
  return node;
}

void expand_compound(Node& node) {
  const Type type = node[0].type;
  const bool is_pointer = type.kind == Type::Kind::pointer;
  const bool counts = node.kind != Kind::assignment;
  if (counts && !is_pointer && !type.is_integer()) return;
  const ElementType promoted = type.bytes < 4 ? ElementType{Scalar::i32} : type.element;
  const Type computed = is_pointer ? type : number_type(counts ? promoted : node.computed);
  Node amount = counts ? integer(1) : node[1];
  const std::string operation = node.text.substr(0, node.text.size() - 1);
  Node value{Kind::binary, operation, computed, {converted(node[0], computed), std::move(amount)}};
  node = make_assignment(node[0], converted(std::move(value), type));
}

/// The assignment of a number to a private variable, if the block does nothing else.
const Node* only_assignment(const Program& program, const Node& block) {
  if (block.children.size() != 1 || !is_plain_assignment(block[0])) return nullptr;
  const Node& target = block[0][0];
  return target.kind == Kind::variable && target.type.is_integer() &&
                 private_root(program, target) >= 0 && !has_effects(program, block[0][1]) &&
                 !target.type.is_volatile
             ? &block[0]
             : nullptr;
}

/// An index that is clamped by a branch then still differs only as its operands do.
void branch_to_conditional(const Program& program, Node& branch) {
  const Node* first = only_assignment(program, branch[1]);
  const Node* second = only_assignment(program, branch[2]);
  if (first == nullptr || runs_as_written(program, branch)) return;
  const Node target = (*first)[0];
  if (second == nullptr ? !branch[2].children.empty() : (*second)[0].variable != target.variable) {
    return;
  }
  // An unwritten conversion would bring both values to their common type, which may be a float.
  const auto value_of = [&](const Node& assignment) {
    Node value = assignment[1];
    if (value.kind == Kind::cast && value.text.empty()) value.text = target.type.element.name();
    return value;
  };
  branch = make_assignment(
      target, {Kind::conditional,
               "",
               target.type,
               {branch[0], value_of(*first), second != nullptr ? value_of(*second) : target}});
}

/// The assignments that take the place of an array's list of values, if they can.
std::vector<Node> element_assignments(const Program& program, const Node& declaration) {
  const Variable& array = program.variables[declaration.variable];
  if (declaration.children.empty() || declaration[0].kind != Kind::list ||
      array.extents.size() != 1 || array.type.target != Type::Kind::number ||
      array.type.element.lanes != 1 || array.type.is_const || !array.extents[0].has_number ||
      array.extents[0].number > max_expanded_elements || has_effects(program, declaration[0])) {
    return {};
  }
  const std::vector<Node>& values = declaration[0].children;
  if (std::ranges::count(values, Kind::list, &Node::kind) > 0) return {};
  Type pointer = array.type;
  pointer.kind = Type::Kind::pointer;
  const Node first{Kind::decay, "", pointer, {make_variable(program, declaration.variable)}};
  const Type element = number_type(array.type.element);
  std::vector<Node> assignments;
  for (std::int64_t index = 0; index < array.extents[0].number; ++index) {
    assignments.push_back(make_assignment(
        {Kind::subscript, "", element, {first, integer(index)}},
        converted(index < std::ssize(values) ? values[index] : integer(0), element)));
  }
  return assignments;
}

/// What is added to the variable `base` in `node`, if that is how it is made.
std::optional<Node> offset_from(const Node& node, const Node& base) {
  if (is_same_expression(node, base)) return integer(0);
  if (node.kind != Kind::binary || (node.text != "+" && node.text != "-")) return std::nullopt;
  std::optional<Node> left = offset_from(node[0], base);
  if (!left) return std::nullopt;
  return Node{Kind::binary, node.text, node.type, {std::move(*left), node[1]}};
}

void count_from_offset(Program& program, Node& loop, const std::set<int>& escaping) {
  if (loop.kind != Kind::loop || loop[0].children.size() != 1 || loop[3].children.size() != 1 ||
      loop[0][0].kind != Kind::declaration || loop[0][0].children.empty() ||
      (loop[1].text != "<" && loop[1].text != "<=") || !is_plain_assignment(loop[3][0])) {
    return;
  }
  const Node counter = make_variable(program, loop[0][0].variable);
  const Node* leftmost = &loop[0][0][0];
  while (leftmost->kind == Kind::binary) leftmost = &(*leftmost)[0];
  const Node base = *leftmost;
  const std::optional<Node> first = offset_from(loop[0][0][0], base);
  const std::optional<Node> last = offset_from(loop[1][1], base);
  const std::optional<Node> step = offset_from(loop[3][0][1], counter);
  if (!first || !last || !step || private_root(program, base) < 0) return;
  const std::set<int> updated = updated_variables(program, loop[2]);
  // Only with signed numbers, which cannot wrap around, does the comparison come out the same.
  const auto is_steady_int = [&](const Node& node) {
    return node.kind == Kind::variable && node.type.is_integer() && !node.type.is_volatile &&
           node.type.element.scalar == Scalar::i32 && !updated.contains(node.variable) &&
           !escaping.contains(node.variable);
  };
  const Node offsets = make_block({*first, *last, *step});
  if (!is_steady_int(base) || !is_steady_int(counter) || !is_same_expression(loop[1][0], counter) ||
      !is_same_expression(loop[3][0][0], counter) || has_effects(program, offsets) ||
      count_uses(offsets, counter.variable) > 0) {
    return;
  }
  const Node offset =
      make_variable(program, add_variable(program, number_variable("offset", {Scalar::i32})));
  loop[0][0] = make_declaration(offset.variable, {*first});
  loop[1].children = {offset, *last};
  loop[3][0] = make_assignment(offset, {Kind::binary, "+", offset.type, {offset, *step}});
  loop[2].children.insert(
      loop[2].children.begin(),
      make_declaration(counter.variable, {{Kind::binary, "+", offset.type, {base, offset}}}));
}

}  // namespace

bool is_plain_assignment(const Node& node) {
  return node.kind == Kind::assignment && node.text == "=";
}

std::size_t count_uses(const Node& root, int variable) {
  std::size_t uses = 0;
  for_each_node(root, [&](const Node& node) {
    uses += node.kind == Kind::variable && node.variable == variable ? 1 : 0;
  });
  return uses;
}

void separate_counters(Program& program, Node& body) {
  const std::set<int> escaping = escaping_variables(program, body);
  for (const int variable : updated_variables(program, body)) {
    std::vector<Node*> loops;
    find_counting_loops(body, variable, loops);
    std::size_t uses = 0;
    for (const Node* loop : loops) uses += count_uses(*loop, variable);
    if (escaping.contains(variable) || uses != count_uses(body, variable)) continue;
    for (Node* loop : loops) {
      const int own = add_variable(program, program.variables[variable]);
      Node& first = *first_value_in(*loop, variable);
      first = make_declaration(own, {first[1]});
      change_nodes(*loop, [&](Node& node) {
        if (node.variable == variable) node.variable = own;
      });
    }
  }
}

void expand_assignments(const Program& program, Node& body) {
  change_nodes(body, [&](Node& block) {
    if (block.kind != Kind::block) return;
    std::vector<Node> list;
    for (Node& statement : block.children) {
      const auto is_pure = [&](const Node& node) { return !has_effects(program, node); };
      if (is_update(statement) && !is_plain_assignment(statement) &&
          std::ranges::all_of(statement.children, is_pure)) {
        expand_compound(statement);
      }
      if (statement.kind == Kind::branch) branch_to_conditional(program, statement);
      std::vector<Node> elements;
      if (statement.kind == Kind::declaration) elements = element_assignments(program, statement);
      if (!elements.empty()) statement.children.clear();
      list.push_back(std::move(statement));
      list.insert(list.end(), elements.begin(), elements.end());
    }
    block.children = std::move(list);
  });
}

void count_from_offsets(Program& program, Node& body) {
  const std::set<int> escaping = escaping_variables(program, body);
  change_nodes(body, [&](Node& node) { count_from_offset(program, node, escaping); });
}

}  // namespace ocltune::syntax
