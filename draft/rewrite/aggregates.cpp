// Vectors and structs are taken apart, so that each part can have a shape of its own.
#include <algorithm>
#include <map>
#include <utility>

#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;
using Members = decltype(Variable::members);

bool is_in_memory(const Node& node) {
  return node.kind == Kind::subscript || (node.kind == Kind::prefix && node.text == "*") ||
         node.text.starts_with("->");
}

/// The struct's members, if `target = value` may be done for one after another.
Members copied_members(const Program& program, const Node& target, const Node& value) {
  const Node& own = target.kind == Kind::variable ? target : value;
  if (own.kind != Kind::variable || private_root(program, own) < 0 ||
      has_effects(program, target) || has_effects(program, value)) {
    return {};
  }
  const Members& members = program.variables[own.variable].members;
  if (target.kind != Kind::variable) {
    const auto reads = [](const Node& part) { return any_node(part, is_in_memory); };
    return std::ranges::any_of(target.children, reads) ? Members() : members;
  }
  const auto fits = [](const Node& part, const auto& member) {
    return part.kind != Kind::list && part.type.kind == Type::Kind::number &&
           part.type.element.lanes == member.second.lanes;
  };
  const bool has_parts =
      value.kind == Kind::list
          ? std::ranges::mismatch(value.children, members, fits).in1 == value.children.end()
          : value.kind == Kind::variable || is_in_memory(value);
  return has_parts && count_uses(value, target.variable) == 0 ? members : Members();
}

Node member_of(const Node& whole, const Members& members, std::size_t index) {
  const Type type = number_type(members[index].second);
  if (whole.kind != Kind::list) return {Kind::member, "." + members[index].first, type, {whole}};
  const bool is_given = index < whole.children.size();
  return {Kind::cast,
          type.element.name(),
          type,
          {is_given ? whole[index] : make_constant("0", {Scalar::i32})}};
}

void expand_copies(Program& program, Node& block, const std::set<int>& escaping) {
  std::vector<Node> list;
  for (Node& statement : block.children) {
    const bool declares = statement.kind == Kind::declaration && !statement.children.empty();
    list.push_back(std::move(statement));
    if (!declares && !is_plain_assignment(list.back())) continue;
    const Node target = declares ? make_variable(program, list.back().variable) : list.back()[0];
    const Members members = escaping.contains(target.variable)
                                ? Members()
                                : copied_members(program, target, list.back().children.back());
    if (members.empty()) continue;
    const Node value = std::move(list.back().children.back());
    list.pop_back();
    if (declares) {
      list.push_back(make_declaration(target.variable));
      program.variables[target.variable].type.is_const = false;
    }
    for (std::size_t index = 0; index < members.size(); ++index) {
      list.push_back(
          make_assignment(member_of(target, members, index), member_of(value, members, index)));
    }
  }
  block.children = std::move(list);
}

}  // namespace

void split_structs(Program& program, Node& body) {
  const std::set<int> escaping = escaping_variables(program, body);
  change_nodes(body, [&](Node& node) {
    if (node.kind == Kind::block) expand_copies(program, node, escaping);
  });
  std::map<int, std::size_t> whole_uses;
  for_each_node(body, [&](const Node& node) {
    if (node.kind == Kind::variable) ++whole_uses[node.variable];
    if (node.kind == Kind::member) --whole_uses[node[0].variable];
  });
  std::map<std::pair<int, std::string>, int> parts;
  change_nodes(body, [&](Node& block) {
    if (block.kind != Kind::block) return;
    std::vector<Node> list;
    for (Node& statement : block.children) {
      const int whole = statement.variable;
      if (statement.kind != Kind::declaration || !statement.children.empty() ||
          program.variables[whole].members.empty() || program.variables[whole].type.is_volatile ||
          whole_uses[whole] > 0 || escaping.contains(whole)) {
        list.push_back(std::move(statement));
        continue;
      }
      const Variable declared = program.variables[whole];
      for (const auto& [name, type] : declared.members) {
        const int part = add_variable(program, number_variable(declared.name + "_" + name, type));
        parts[{whole, "." + name}] = part;
        list.push_back(make_declaration(part));
      }
    }
    block.children = std::move(list);
  });
  change_nodes(body, [&](Node& node) {
    if (node.kind != Kind::member) return;
    const auto found = parts.find({node[0].variable, node.text});
    if (found != parts.end()) node = make_variable(program, found->second);
  });
}

void name_components(Program& program, Node& body) {
  std::set<int> changing = updated_variables(program, body);
  changing.merge(escaping_variables(program, body));
  const auto is_position = [&](const Node& node) {
    if (node.kind != Kind::declaration || node.children.empty()) return false;
    const Node& value = node[0];
    return value.kind == Kind::vector && !is_real(value.type.element.scalar) &&
           value.children.size() == value.type.element.lanes && !changing.contains(node.variable) &&
           !has_effects(program, value);
  };
  std::map<int, std::vector<Node>> components;
  change_nodes(body, [&](Node& block) {
    for (std::size_t at = 0; block.kind == Kind::block && at < block.children.size(); ++at) {
      if (!is_position(block[at])) continue;
      std::vector<Node> named;
      for (Node& part : block[at][0].children) {
        const int own = add_variable(program, number_variable("part", part.type.element));
        named.push_back(make_declaration(own, {std::exchange(part, make_variable(program, own))}));
      }
      components[block[at].variable] = block[at][0].children;
      block.children.insert(block.children.begin() + static_cast<std::ptrdiff_t>(at), named.begin(),
                            named.end());
      at += named.size();
    }
  });
  change_nodes(body, [&](Node& node) {
    if (node.kind != Kind::swizzle || node.components.size() != 1) return;
    const auto found = components.find(node[0].variable);
    if (found != components.end() && node.components[0] < std::ssize(found->second)) {
      node = Node(found->second[node.components[0]]);
    }
  });
}

}  // namespace ocltune::syntax
