#include "ocltune/draft/rewrite/block_loads.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "ocltune/draft/rewrite/math_functions.hpp"
#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// The body is copied for each pass of a block, and each block takes a register for each lane.
constexpr std::size_t max_body_nodes = 200;
constexpr std::size_t max_blocks = 4;

class BlockFinder {
 public:
  BlockFinder(const Program& program, const Shapes& shapes, const Node& loop)
      : program_(program),
        shapes_(shapes),
        loop_(loop),
        counter_(loop[3][0][0].variable),
        updated_(updated_variables(program, loop[2])),
        changing_(updated_) {
    changing_.insert(counter_);
    for_each_node(loop[2], [&](const Node& node) {
      if (node.kind == Kind::declaration) changing_.insert(node.variable);
    });
  }

  std::vector<BlockLoad> find() && {
    const Node& test = loop_[1];
    const Node& step = without_casts(loop_[3][0][1]);
    if (updated_.contains(counter_) || (test.text != "<" && test.text != "<=") ||
        without_casts(test[0]).variable != counter_ || !counts(test[0]) || !is_fixed(test[1]) ||
        step.text != "+" || without_casts(step[0]).variable != counter_ ||
        !counts(loop_[3][0][1]) || step[1].number != 1) {
      return {};
    }
    walk(loop_[2]);
    if (found_.size() > max_blocks) return {};
    return std::move(found_);
  }

 private:
  bool is_fixed(const Node& root) const {
    return !any_node(root, [&](const Node& node) { return changing_.contains(node.variable); });
  }

  /// Whether it grows by one in each pass.
  bool counts(const Node& node) const {
    if (!is_wide_integer(node.type)) return false;
    if (node.kind == Kind::cast) return counts(node[0]);
    if (node.kind != Kind::binary) return node.variable == counter_;
    if (node.text == "+" && is_fixed(node[0])) return counts(node[1]);
    return (node.text == "+" || node.text == "-") && counts(node[0]) && is_fixed(node[1]);
  }

  /// With the values of the body's own variables in their places.
  Node resolved(Node root) const {
    change_nodes(root, [&](Node& node) {
      if (values_.contains(node.variable)) node = values_.at(node.variable);
    });
    return root;
  }

  void note(const Node& use) {
    if (!has_vector_form(use.type) || use.type.kind != Type::Kind::number ||
        use.type.element.lanes != 1 || private_root(program_, use) >= 0 ||
        shapes_.of(use).is_scalar() || shapes_.is_contiguous(use) ||
        shapes_.may_be_contiguous(use)) {
      return;
    }
    const Node place = resolved(use);
    if (!is_fixed(place[0]) || !counts(place[1])) return;
    auto known = std::ranges::find_if(
        found_, [&](const BlockLoad& load) { return is_same_expression(load.place, place); });
    if (known == found_.end()) known = found_.insert(known, {place, {}});
    known->uses.push_back(&use);
  }

  /// It visits only what every pass evaluates.
  void walk(const Node& node) {
    const bool is_lazy = node.kind == Kind::branch || node.kind == Kind::switch_on ||
                         node.kind == Kind::conditional || node.text == "&&" || node.text == "||";
    for (const Node& child : node.children) {
      walk(child);
      if (is_lazy) break;
    }
    if (node.kind == Kind::subscript) note(node);
    if (node.kind == Kind::declaration && !node.children.empty() &&
        !updated_.contains(node.variable) && is_wide_integer(node[0].type)) {
      const Node value = resolved(node[0]);
      if (!counts(value) && !is_fixed(value)) return;
      values_[node.variable] = {Kind::cast, value.type.element.name(), value.type, {value}};
    }
  }

  const Program& program_;
  const Shapes& shapes_;
  const Node& loop_;
  int counter_;
  std::set<int> updated_;
  /// Those, the counter, and what the body declares.
  std::set<int> changing_;
  std::map<int, Node> values_;
  std::vector<BlockLoad> found_;
};

}  // namespace

std::vector<BlockLoad> find_block_loads(const Program& program, const Shapes& shapes,
                                        const Node& loop) {
  std::size_t nodes = 0;
  const auto prevents = [&](const Node& node) {
    const bool points = node.kind == Kind::prefix && node.text == "&";
    return points || is_long_call(node) || node.kind == Kind::jump || node.kind == Kind::loop ||
           ++nodes > max_body_nodes;
  };
  if (loop.text != "for" || loop[3].children.size() != 1 || !is_plain_assignment(loop[3][0]) ||
      loop[3][0][0].kind != Kind::variable || any_node(loop[2], prevents) ||
      changes_memory(program, loop)) {
    return {};
  }
  // Through a pointer, the body could read a variable that it also changes.
  const std::set<int> updated = updated_variables(program, loop);
  if (std::ranges::any_of(updated, [&](int variable) { return shapes.escapes(variable); }))
    return {};
  return BlockFinder(program, shapes, loop).find();
}

}  // namespace ocltune::syntax
