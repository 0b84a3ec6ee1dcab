#include "ocltune/space/language/evaluator.hpp"

#include <algorithm>

#include "ocltune/space/language/functions.hpp"
#include "ocltune/space/language/operators.hpp"

namespace ocltune {
namespace {

using enum Operation;

class Evaluator {
 public:
  Evaluator(const SyntaxTree& tree, const LookUp& look_up, Effort& effort)
      : tree_(tree), look_up_(look_up), effort_(effort), variables_(tree.loop_variables) {}

  Value evaluate(NodeIndex index) {
    if (++effort_.depth > 2 * max_tree_height) throw Error("its defines are nested too deeply");
    Value result = compute(tree_.nodes[index]);
    spend(result.is_word() ? 1 + result.word().size() / 8 : 1);
    --effort_.depth;
    return result;
  }

 private:
  void spend(std::size_t steps) {
    effort_.steps += steps;
    if (effort_.steps - effort_.left_out_steps > max_evaluation_steps) {
      throw too_many_steps(max_evaluation_steps);
    }
    if (effort_.steps > max_filtering_steps) throw too_many_steps(max_filtering_steps);
  }

  static Error too_many_steps(std::size_t limit) {
    return Error("takes more than the limit of " + std::to_string(limit) + " steps");
  }

  /// Lists share their items, so a few steps could make one that takes hours to compare or print.
  Value weighed(Value value) {
    weigh(value, 0);
    return value;
  }

  void weigh(const Value& value, int depth) {
    if (value.is_word()) spend(value.word().size() / 8);
    if (!value.is_list()) return;
    if (depth > max_nesting) throw Error("its lists are nested too deeply");
    spend(value.list().size());
    for (const Value& item : value.list()) weigh(item, depth + 1);
  }

  Value::List operand_values(const SyntaxNode& node) {
    check_list_size(node.operands.size());
    Value::List values;
    values.reserve(node.operands.size());
    for (const NodeIndex operand : node.operands) values.push_back(weighed(evaluate(operand)));
    return values;
  }

  Value compute(const SyntaxNode& node) {
    const std::vector<NodeIndex>& operands = node.operands;
    switch (node.operation) {
      case constant:
        return node.value;
      case name:
        return look_up_(node.value.word());
      case loop_variable:
        return variables_[node.variable];
      case list:
        return operand_values(node);
      case call:
        return weighed(node.function->call(operand_values(node)));
      case comprehension: {
        Value::List items;
        collect(operands[0], items);
        return items;
      }
      case choose:
        return evaluate(operands[evaluate(operands[0]).truth() ? 1 : 2]);
      case logical_and:
      case logical_or: {
        Value left = evaluate(operands[0]);
        if (left.truth() == (node.operation == logical_or)) return left;
        return evaluate(operands[1]);
      }
      default:
        break;
    }
    const Value left = evaluate(operands[0]);
    if (operands.size() == 1) return apply_unary(node.operation, left);
    const Value right = evaluate(operands[1]);
    if (node.operation == subscript) return apply_binary(subscript, left, right);
    spend_on_operands(node.operation, left, right);
    return weighed(apply_binary(node.operation, left, right));
  }

  void spend_on_operands(Operation operation, const Value& left, const Value& right) {
    if (left.is_number() && right.is_number()) return;
    weigh(left, 0);
    weigh(right, 0);
    // These two cost the product of their operands' sizes.
    if (operation == multiply && left.is_list() != right.is_list()) {
      const Value& times = left.is_list() ? right : left;
      const Value& repeated = left.is_list() ? left : right;
      const std::size_t before = effort_.steps;
      weigh(repeated, 0);
      const std::int64_t copies = std::clamp<std::int64_t>(strict_integer(times), 0, max_list_size);
      spend((effort_.steps - before) * static_cast<std::size_t>(copies));
    } else if (left.is_word() && right.is_word()) {
      spend(left.word().size() * right.word().size() / 256);
    }
  }

  void collect(NodeIndex index, Value::List& items) {
    const SyntaxNode& node = tree_.nodes[index];
    if (node.operation == if_clause) {
      if (evaluate(node.operands[0]).truth()) collect(node.operands[1], items);
    } else if (node.operation == for_clause) {
      walk(node, items);
    } else {
      check_list_size(items.size() + 1);
      items.push_back(weighed(evaluate(index)));
    }
  }

  void walk(const SyntaxNode& clause, Value::List& items) {
    const auto visit = [&](const Value& item) {
      const std::size_t kept_items = items.size();
      const std::size_t kept_steps = effort_.steps - effort_.left_out_steps;
      variables_[clause.variable] = item;
      collect(clause.operands[1], items);
      if (items.size() == kept_items) effort_.left_out_steps = effort_.steps - kept_steps;
    };
    // A range may be far longer than a list, as where its few divisors are picked from it.
    if (const SyntaxNode& source = tree_.nodes[clause.operands[0]]; is_range(source.function)) {
      return walk_range(operand_values(source), visit);
    }
    const Value walked = evaluate(clause.operands[0]);
    std::ranges::for_each(walked.list(), visit);
  }

  const SyntaxTree& tree_;
  const LookUp& look_up_;
  Effort& effort_;
  std::vector<Value> variables_;
};

}  // namespace

Value evaluate_node(const SyntaxTree& tree, NodeIndex node, const LookUp& look_up, Effort& effort) {
  return Evaluator(tree, look_up, effort).evaluate(node);
}

}  // namespace ocltune
