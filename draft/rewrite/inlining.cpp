#include <algorithm>
#include <iterator>

#include "ocltune/draft/rewrite/simplify.hpp"
#include "ocltune/draft/syntax/effects.hpp"

namespace ocltune::syntax {
namespace {

using Kind = Node::Kind;

/// Past this, the code grows faster than it gains.
constexpr std::size_t max_inlined_nodes = 8000;
/// OpenCL forbids recursion, but Clang accepts it.
constexpr int max_call_depth = 8;

bool is_return(const Node& node) { return node.kind == Kind::jump && node.text == "return"; }

bool always_returns(const Node& node) {
  if (node.kind == Kind::branch) return always_returns(node[1]) && always_returns(node[2]);
  return is_return(node) || (node.kind == Kind::block && !node.children.empty() &&
                             always_returns(node.children.back()));
}

/// Removes the returns that need no jump. The function ends where `block` does.
void sink_returns(Node& block) {
  std::vector<Node>& list = block.children;
  for (auto at = list.begin(); at != list.end(); ++at) {
    if (at->kind != Kind::branch || !(always_returns((*at)[1]) || always_returns((*at)[2])))
      continue;
    std::vector<Node>& other = (*at)[always_returns((*at)[1]) ? 2 : 1].children;
    other.insert(other.end(), std::move_iterator(at + 1), std::move_iterator(list.end()));
    list.erase(at + 1, list.end());
    break;
  }
  if (list.empty()) return;
  Node& last = list.back();
  if (is_return(last)) {
    list.pop_back();
  } else if (last.kind == Kind::block) {
    sink_returns(last);
  } else if (last.kind == Kind::branch) {
    sink_returns(last[1]);
    sink_returns(last[2]);
  }
}

class Inliner {
 public:
  explicit Inliner(Program& program) : program_(program) {}

  /// `result` is the variable that takes what it returns.
  Node function_body(Node body, int result) {
    change_nodes(body, [&](Node& node) {
      if (!is_return(node) || node.children.empty()) return;
      Node value = std::move(node[0]);
      node.children.clear();
      if (result >= 0) value = make_assignment(make_variable(program_, result), std::move(value));
      node = make_block({std::move(value), node});
    });
    sink_returns(body);
    const bool jumps = any_node(body, is_return);
    inline_in(body);
    return jumps ? Node{.kind = Kind::inlined, .children = {std::move(body)}} : body;
  }

 private:
  void inline_in(Node& block) {
    std::vector<Node> list;
    for (Node& statement : block.children) {
      if (!runs_as_written(program_, statement)) inline_in_statement(statement, list);
      list.push_back(std::move(statement));
    }
    block.children = std::move(list);
  }

  void inline_in_statement(Node& statement, std::vector<Node>& before) {
    if (statement.kind == Kind::block) return inline_in(statement);
    if (statement.kind == Kind::loop) return inline_in(statement[2]);
    if (statement.kind == Kind::branch) {
      hoist(statement[0], before);
      inline_in(statement[1]);
      return inline_in(statement[2]);
    }
    if (statement.children.empty()) return;
    // A call with effects is inlined only where nothing else in the statement could notice.
    const bool stores = statement.kind == Kind::declaration ||
                        (statement.text == "=" && statement[0].kind == Kind::variable);
    Node& value = stores ? statement.children.back() : statement;
    const auto is_pure = [&](const Node& node) { return !has_effects(program_, node); };
    const bool is_whole = value.kind == Kind::call || is_update(value);
    if (is_whole ? !std::ranges::all_of(value.children, is_pure) : !is_pure(value)) return;
    hoist(value, before);
  }

  /// Operands that are evaluated only under a condition keep their calls.
  void hoist(Node& node, std::vector<Node>& before) {
    const bool is_lazy = node.kind == Kind::conditional || node.text == "&&" || node.text == "||";
    for (Node& child : node.children) {
      hoist(child, before);
      if (is_lazy) break;
    }
    const Function* callee = node.kind == Kind::call ? program_.find(node.text) : nullptr;
    if (callee != nullptr && can_inline(*callee, node)) node = inline_call(*callee, node, before);
  }

  static bool is_handle(const Node& argument) {
    return argument.type.kind == Type::Kind::image || argument.type.kind == Type::Kind::sampler;
  }

  bool can_inline(const Function& callee, const Node& call) const {
    const auto is_named = [](const Node& argument) {
      return !is_handle(argument) || argument.kind == Kind::variable;
    };
    const auto is_awkward = [&](const Node& node) {
      return node.kind == Kind::label || runs_as_written(program_, node);
    };
    return nodes_ < max_inlined_nodes && depth_ < max_call_depth && !callee.is_kernel &&
           !is_handle(call) && std::ranges::all_of(call.children, is_named) &&
           !any_node(callee.body, is_awkward);
  }

  Node inline_call(const Function& callee, const Node& call, std::vector<Node>& before) {
    int result = -1;
    if (call.type.kind != Type::Kind::none) {
      Variable variable = callee.result;
      variable.name = "result";
      result = add_variable(program_, std::move(variable));
      before.push_back(make_declaration(result));
    }
    Node block;
    std::map<int, int> replaced;
    for (std::size_t index = 0; index < call.children.size(); ++index) {
      const int parameter = callee.parameters.at(index);
      if (is_handle(call[index])) {
        replaced[parameter] = call[index].variable;
        continue;
      }
      replaced[parameter] = add_variable(program_, program_.variables[parameter]);
      block.children.push_back(make_declaration(replaced[parameter], {call[index]}));
    }
    for_each_node(callee.body, [&](const Node&) { ++nodes_; });
    ++depth_;
    block.children.push_back(
        function_body(with_new_variables(program_, callee.body, replaced), result));
    --depth_;
    before.push_back(std::move(block));
    return result < 0 ? Node{} : make_variable(program_, result);
  }

  Program& program_;
  std::size_t nodes_ = 0;
  int depth_ = 0;
};

}  // namespace

bool runs_as_written(const Program& program, const Node& statement) {
  if (statement.kind == Kind::branch) return has_effects(program, statement[0]);
  if (statement.kind == Kind::loop) return has_effects(program, statement[1]);
  return statement.kind == Kind::switch_on;
}

Node with_new_variables(Program& program, Node node, std::map<int, int> replaced) {
  for_each_node(node, [&](const Node& inner) {
    if (inner.kind != Kind::declaration) return;
    replaced[inner.variable] = add_variable(program, program.variables[inner.variable]);
  });
  change_nodes(node, [&](Node& inner) {
    if (replaced.contains(inner.variable)) inner.variable = replaced.at(inner.variable);
  });
  return node;
}

Node with_calls_inlined(Program& program, Node body) {
  return Inliner(program).function_body(std::move(body), -1);
}

}  // namespace ocltune::syntax
