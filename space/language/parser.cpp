#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <utility>

#include "ocltune/space/language/functions.hpp"
#include "ocltune/space/language/syntax_tree.hpp"
#include "ocltune/space/language/tokens.hpp"

namespace ocltune {
namespace {

using enum Operation;

/// Python's order, loosest first.
enum Rank { or_rank, and_rank, not_rank, comparison_rank, sign_rank = 10, power_rank };

struct Operator {
  std::string_view symbol;
  Operation operation;
  int rank;
};

constexpr auto prefix_operators = std::to_array<Operator>({{"not", logical_not, not_rank},
                                                           {"-", negate, sign_rank},
                                                           {"+", keep_sign, sign_rank},
                                                           {"~", invert, sign_rank}});

// clang-format off
constexpr auto infix_operators = std::to_array<Operator>({
    {"or", logical_or, or_rank}, {"and", logical_and, and_rank},
    {"==", equal, comparison_rank}, {"!=", not_equal, comparison_rank},
    {"<", less, comparison_rank}, {"<=", less_equal, comparison_rank},
    {">", greater, comparison_rank}, {">=", greater_equal, comparison_rank},
    {"in", in, comparison_rank}, {"not", not_in, comparison_rank},
    {"|", bit_or, 4}, {"^", bit_xor, 5}, {"&", bit_and, 6},
    {"<<", shift_left, 7}, {">>", shift_right, 7}, {"+", add, 8}, {"-", subtract, 8},
    {"*", multiply, 9}, {"/", divide, 9}, {"//", floor_divide, 9}, {"%", modulo, 9},
    {"**", power, power_rank}});
// clang-format on

/// For habits from C.
std::string advice_for(std::string_view symbol) {
  if (symbol == "&&") return "; write 'and'";
  if (symbol == "||") return "; write 'or'";
  if (symbol == "!") return "; write 'not'";
  if (symbol == "=") return "; write '=='";
  if (symbol == "?") return "; write 'a if condition else b'";
  return "";
}

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), token_(read_token(text, 0)) {}

  SyntaxTree parse() {
    tree_.root = expression();
    if (token_.kind != Token::Kind::end) throw unexpected("an operator or the end");
    std::set<std::string_view> seen;
    for (const SyntaxNode& node : tree_.nodes) {
      if (node.operation == name && seen.insert(node.value.word()).second) {
        tree_.names.push_back(node.value.word());
      }
    }
    tree_.text = text_;
    return std::move(tree_);
  }

 private:
  Token take() {
    return std::exchange(token_, read_token(text_, token_.offset + token_.text.size()));
  }
  bool at(std::string_view symbol) const { return token_.text == symbol; }

  bool accept(std::string_view symbol) {
    if (!at(symbol)) return false;
    take();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) throw unexpected(in_quotes(symbol));
  }

  Error unexpected(const std::string& wanted) const {
    const std::string found = token_.kind == Token::Kind::end ? "the end" : in_quotes(token_.text);
    return syntax_error(token_.offset,
                        "expected " + wanted + ", but found " + found + advice_for(token_.text));
  }

  const Operator* operator_here(std::span<const Operator> operators, int least_rank) const {
    const auto found = std::ranges::find(operators, token_.text, &Operator::symbol);
    return found != operators.end() && found->rank >= least_rank ? &*found : nullptr;
  }

  NodeIndex next_index() const { return static_cast<NodeIndex>(tree_.nodes.size()); }

  NodeIndex append(SyntaxNode node) {
    for (const NodeIndex operand : node.operands) {
      node.height = std::max(node.height, tree_.nodes[operand].height + 1);
    }
    if (node.height > max_tree_height) {
      throw syntax_error(token_.offset, "more than " + std::to_string(max_tree_height) +
                                            " operations in a row; split it with defines");
    }
    tree_.nodes.push_back(std::move(node));
    return next_index() - 1;
  }

  template <typename Parse>
  NodeIndex nested(Parse parse_inside) {
    if (++nesting_ > max_nesting) {
      throw syntax_error(token_.offset, "nested more than " + std::to_string(max_nesting) +
                                            " deep; split it with defines");
    }
    const NodeIndex inside = parse_inside();
    --nesting_;
    return inside;
  }

  NodeIndex expression() {
    return nested([&] {
      const NodeIndex result = operation(or_rank);
      if (!accept("if")) return result;
      const NodeIndex condition = operation(or_rank);
      expect("else");
      return append({choose, {condition, result, expression()}});
    });
  }

  NodeIndex operation(int least_rank) {
    NodeIndex left = operand(least_rank);
    std::optional<NodeIndex> last_compared;
    while (const Operator* infix = operator_here(infix_operators, least_rank)) {
      take();
      if (infix->operation == not_in) expect("in");
      const NodeIndex right = infix->operation == power
                                  ? nested([&] { return operation(sign_rank); })
                                  : operation(infix->rank + 1);
      const bool compares = infix->rank == comparison_rank;
      if (compares && last_compared) {
        left = append({logical_and, {left, append({infix->operation, {*last_compared, right}})}});
      } else {
        left = append({infix->operation, {left, right}});
      }
      last_compared = compares ? std::optional(right) : std::nullopt;
    }
    return left;
  }

  NodeIndex operand(int least_rank) {
    if (const Operator* prefix = operator_here(prefix_operators, least_rank)) {
      take();
      return append({prefix->operation, {nested([&] { return operation(prefix->rank); })}});
    }
    NodeIndex result = atom();
    while (accept("[")) {
      result = append({subscript, {result, expression()}});
      expect("]");
    }
    return result;
  }

  NodeIndex atom() {
    if (token_.kind == Token::Kind::literal) return append({constant, {}, take().literal});
    if (token_.kind == Token::Kind::name) {
      const Token called = take();
      if (!accept("(")) return append({name, {}, std::string(called.text)});
      std::vector<NodeIndex> arguments = items(")").nodes;
      const Function* function = find_function(called.text, arguments.size());
      return append({call, std::move(arguments), {}, function});
    }
    if (!at("(") && !at("[")) throw unexpected("a value");
    const bool round = take().text == "(";
    Items inside = items(round ? ")" : "]");
    if (inside.is_comprehension || (round && inside.nodes.size() == 1 && !inside.has_comma)) {
      return inside.nodes.front();
    }
    return append({list, std::move(inside.nodes)});
  }

  struct Items {
    std::vector<NodeIndex> nodes;
    bool has_comma = false;
    bool is_comprehension = false;
  };

  Items items(std::string_view closing) {
    Items result;
    const NodeIndex start = next_index();
    while (!at(closing)) {
      result.nodes.push_back(expression());
      if (!result.has_comma && at("for")) {
        result.nodes[0] = append({comprehension, {clauses(start, result.nodes[0])}});
        result.is_comprehension = true;
        break;
      }
      if (!accept(",")) break;
      result.has_comma = true;
    }
    expect(closing);
    return result;
  }

  /// The element's nodes run from `element_start` to `element`.
  NodeIndex clauses(NodeIndex element_start, NodeIndex element) {
    const auto rest = [&] { return nested([&] { return clauses(element_start, element); }); };
    if (accept("if")) return append({if_clause, {operation(or_rank), rest()}});
    if (!accept("for")) return element;
    if (token_.kind != Token::Kind::name) throw unexpected("a name");
    const std::string_view variable_name = take().text;
    expect("in");
    const NodeIndex walked = operation(or_rank);
    const NodeIndex body = rest();
    const std::uint32_t variable = tree_.loop_variables++;
    bind(variable_name, variable, element_start, element + 1);
    bind(variable_name, variable, walked + 1, next_index());
    return append({for_clause, {walked, body}, {}, nullptr, variable});
  }

  void bind(std::string_view variable_name, std::uint32_t variable, NodeIndex from, NodeIndex to) {
    for (SyntaxNode& node : std::span(tree_.nodes).subspan(from, to - from)) {
      if (node.operation != name || node.value.word() != variable_name) continue;
      node.operation = loop_variable;
      node.variable = variable;
    }
  }

  std::string_view text_;
  Token token_;
  SyntaxTree tree_;
  int nesting_ = 0;
};

}  // namespace

SyntaxTree parse_expression(std::string_view text) {
  if (text.size() > max_expression_length) {
    throw Error("longer than the limit of " + std::to_string(max_expression_length) +
                " characters");
  }
  return Parser(text).parse();
}

}  // namespace ocltune
