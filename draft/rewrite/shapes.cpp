#include "ocltune/draft/rewrite/shapes.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// A row of lanes would always straddle a multiple of a smaller divisor.
constexpr std::int64_t least_assumed_divisor = 32;

Shape joined(const Shape& one, const Shape& other) {
  if (one.is_scalar() && other.is_scalar()) return {std::max(one.kind, other.kind)};
  if (one.kind == Shape::Kind::linear && other.kind == one.kind && one.stride == other.stride) {
    return {one.kind, one.stride, std::max(one.range, other.range)};
  }
  return {.kind = Shape::Kind::varying,
          .is_nearly_linear = one.is_nearly_linear || other.is_nearly_linear || one.stride == 1 ||
                              other.stride == 1};
}

std::size_t count_subscripts(const Node& place) {
  return place.kind == Kind::subscript ? 1 + count_subscripts(place[0][0]) : 0;
}

}  // namespace

Shapes::Shapes(const Program& program, const Node& body, std::map<int, Shape> given,
               bool may_restart)
    : program_(program),
      variables_(std::move(given)),
      escaping_(escaping_variables(program, body)) {
  find_awkward_variables(body);
  // Shapes only widen, and statements only become divergent, so this ends.
  const auto state = [&] { return std::tuple(variables_, awkward_, divergent_); };
  for (bool is_settled = false; !is_settled;) {
    const auto before = state();
    assumed_.clear();
    may_restart_ = may_restart;
    walk(body);
    is_settled = before == state();
  }
}

Storage Shapes::storage(int variable) const {
  const auto found = variables_.find(variable);
  if (found == variables_.end() || found->second.kind == Shape::Kind::uniform) {
    return Storage::single;
  }
  if (found->second.kind != Shape::Kind::varying) return Storage::per_row;
  const Variable& declared = program_.variables[variable];
  const bool holds_numbers = !declared.extents.empty() || has_vector_form(declared.type);
  return holds_numbers && !awkward_.contains(variable) && !escaping_.contains(variable)
             ? Storage::vectors
             : Storage::per_item;
}

void Shapes::find_awkward_variables(const Node& body) {
  for_each_node(body, [&](const Node& node) {
    const int root = node.children.empty() ? -1 : private_root(program_, node);
    if (root < 0 || node.type.kind == Type::Kind::array) return;
    const auto is_padding = [&](int index) {
      return static_cast<std::size_t>(index) >= node[0].type.element.lanes;
    };
    const bool fits = node.kind == Kind::swizzle
                          ? std::ranges::none_of(node.components, is_padding)
                          : node.kind == Kind::subscript && has_vector_form(node.type) &&
                                count_subscripts(node) == program_.variables[root].extents.size();
    if (!fits) awkward_.insert(root);
  });
}

void Shapes::assign(int variable, Shape shape) {
  const Type& type = program_.variables[variable].type;
  // Each lane's pointer is worked out from the first, which may belong to an inactive item.
  const bool is_unsure = type.kind == Type::Kind::pointer && shape.kind == Shape::Kind::linear &&
                         (shape.range == Shape::Range::wraps || type.bytes == 0 ||
                          shape.stride % static_cast<std::int64_t>(type.bytes) != 0);
  if (is_unsure || depth_ > declared_depth_.at(variable)) {
    shape = joined(shape, {Shape::Kind::varying});
  }
  const auto [entry, is_new] = variables_.try_emplace(variable, shape);
  entry->second = joined(entry->second, shape);
}

void Shapes::run_item_by_item(const Node& statement) {
  item_by_item_.insert(&statement);
  for_each_node(statement, [&](const Node& node) {
    const int root = is_update(node) ? private_root(program_, node[0]) : -1;
    // What the statement itself declares belongs to the one item.
    if (!declared_depth_.contains(root)) return;
    assign(root, {Shape::Kind::varying});
    if (node[0].type.kind == Type::Kind::boolean ||
        program_.variables[root].type.element.lanes > 1) {
      awkward_.insert(root);
    }
  });
  if (changes_memory(program_, statement)) may_restart_ = false;
}

void Shapes::assume_divisions(const Node& expression) {
  if (!may_restart_ || depth_ > 0 || expression.kind == Kind::conditional ||
      expression.text == "&&" || expression.text == "||") {
    return;
  }
  for (const Node& child : expression.children) assume_divisions(child);
  if (expression.kind != Kind::binary || (expression.text != "/" && expression.text != "%")) return;
  const Shape dividend = of(expression[0]);
  const Node& divisor = expression[1];
  if (dividend.kind == Shape::Kind::linear && dividend.stride == 1 && of(divisor).is_scalar() &&
      !(divisor.has_number && divisor.number < least_assumed_divisor)) {
    assumed_.insert(&expression);
  }
}

void Shapes::walk_declaration(const Node& statement) {
  const int variable = statement.variable;
  declared_depth_[variable] = depth_;
  const bool is_volatile = program_.variables[variable].type.is_volatile;
  if (is_volatile) awkward_.insert(variable);
  if (is_volatile || escaping_.contains(variable)) assign(variable, {Shape::Kind::varying});
  if (statement.children.empty()) return;
  const Node& value = statement[0];
  const bool is_pure = !has_effects(program_, value);
  if (is_pure) assume_divisions(value);
  assign(variable, is_pure ? of(value) : Shape{Shape::Kind::varying});
  // Only a declaration can take a list, so each item declares a copy.
  const bool is_copied = (value.kind == Kind::list || value.type.kind == Type::Kind::array) &&
                         storage(variable) != Storage::single;
  if (is_pure && !is_copied) return;
  assign(variable, {Shape::Kind::varying});
  if (is_copied || !value.type.has_element || value.type.element.lanes > 1)
    awkward_.insert(variable);
  if (value.type.kind == Type::Kind::boolean) awkward_.insert(variable);
  run_item_by_item(statement);
}

bool Shapes::has_varying_index(const Node& place) const {
  if (place.kind == Kind::subscript && !of(place[1]).is_scalar()) return true;
  return !place.children.empty() && has_varying_index(place[0]);
}

void Shapes::walk_assignment(const Node& statement) {
  const Node& target = statement[0];
  const Node& value = statement[1];
  if (has_effects(program_, target) || has_effects(program_, value)) {
    return run_item_by_item(statement);
  }
  assume_divisions(statement);
  const int root = private_root(program_, target);
  if (root < 0) {
    may_restart_ = false;
    // Where items update one element, which is a race, they at least do it in turn.
    const auto is_target = [&](const Node& node) { return is_same_expression(node, target); };
    if (!is_contiguous(target) && any_node(value, is_target)) item_by_item_.insert(&statement);
    return;
  }
  if (has_varying_index(target)) return run_item_by_item(statement);
  if (depth_ > declared_depth_.at(root)) partial_.insert(&statement);
  assign(root, target.kind == Kind::variable ? of(value) : of_operands(statement));
}

bool Shapes::is_bounds_check(const Node& condition) const {
  if (of(condition).is_scalar()) return true;
  const auto all = [&](const auto& test) { return std::ranges::all_of(condition.children, test); };
  if (condition.text == "&&" || condition.text == "||" || condition.text == "!") {
    return all([&](const Node& part) { return is_bounds_check(part); });
  }
  // An id times a size is not linear in the sense of a known stride, but it is as orderly.
  const std::function<bool(const Node&)> is_index = [&](const Node& node) {
    if (of(node).kind != Shape::Kind::varying) return true;
    const bool computes = node.kind == Kind::cast ||
                          (node.kind == Kind::binary && node.text.find_first_of("+-*") == 0);
    return computes && std::ranges::all_of(node.children, is_index);
  };
  constexpr std::array comparisons = {"<", ">", "<=", ">=", "==", "!="};
  return std::ranges::count(comparisons, condition.text) > 0 && all(is_index);
}

void Shapes::walk_branch(const Node& statement) {
  assume_divisions(statement[0]);
  if (of(statement[0]).kind != Shape::Kind::uniform && !is_divergent(statement)) {
    const bool is_orderly = may_restart_ && depth_ == 0 && is_bounds_check(statement[0]);
    (is_orderly ? assumed_ : divergent_).insert(&statement);
  }
  const int step = is_divergent(statement) ? 1 : 0;
  const bool could_restart = may_restart_;
  depth_ += step;
  walk(statement[1]);
  const bool can_after_first = std::exchange(may_restart_, could_restart);
  walk(statement[2]);
  may_restart_ = may_restart_ && can_after_first;
  depth_ -= step;
}

void Shapes::walk_loop(const Node& statement) {
  walk(statement[0]);
  if (of(statement[1]).kind != Shape::Kind::uniform) divergent_.insert(&statement);
  const bool could_restart = std::exchange(may_restart_, false);
  const int step = is_divergent(statement) ? 1 : 0;
  targets_.push_back({&statement, depth_});
  // An item that has left the loop never reads its counter again, but one that skips the rest of a
  // pass does. So the counter lies one level deep, and the body two.
  for (const Node& first : statement[0].children) {
    if (first.kind == Kind::declaration) declared_depth_[first.variable] += step;
  }
  depth_ += 2 * step;
  walk(statement[2]);
  depth_ -= step;
  walk(statement[3]);
  depth_ -= step;
  targets_.pop_back();
  may_restart_ = could_restart && !changes_memory(program_, statement);
}

void Shapes::walk_jump(const Node& statement) {
  const Kind left = statement.text == "return" ? Kind::inlined : Kind::loop;
  const auto target = std::find_if(targets_.rbegin(), targets_.rend(),
                                   [&](const Target& one) { return one.statement->kind == left; });
  if (depth_ == target->outer_depth) return;
  std::for_each(targets_.rbegin(), target + 1,
                [&](const Target& one) { divergent_.insert(one.statement); });
}

void Shapes::walk(const Node& statement) {
  if (runs_as_written(program_, statement)) return run_item_by_item(statement);
  switch (statement.kind) {
    case Kind::block:
      for (const Node& inner : statement.children) walk(inner);
      return;
    case Kind::declaration:
      return walk_declaration(statement);
    case Kind::branch:
      return walk_branch(statement);
    case Kind::loop:
      return walk_loop(statement);
    case Kind::jump:
      return walk_jump(statement);
    case Kind::inlined:
      targets_.push_back({&statement, depth_});
      depth_ += is_divergent(statement) ? 1 : 0;
      walk(statement[0]);
      depth_ = targets_.back().outer_depth;
      return targets_.pop_back();
    case Kind::verbatim:
      return;
    default:
      if (statement.text == "=") return walk_assignment(statement);
      if (!is_built_in(program_, statement, BuiltIn::barrier)) run_item_by_item(statement);
  }
}

}  // namespace ocltune::syntax
