#include "ocltune/space/constraints/program.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/space/language/functions.hpp"
#include "ocltune/space/language/operators.hpp"

namespace ocltune {
namespace {

using enum Operation;

constexpr Register undecided_register = 0;
constexpr Register zero_register = 1;
/// Keeps construction quick. What is left over stays undecided.
constexpr std::size_t table_steps = 2'000'000;

double exact(double number) { return std::abs(number) < 0x1p53 ? number : undecided; }

double quotient_or_rest(Operation operation, double left, double right) {
  const auto whole_left = static_cast<std::int64_t>(left);
  const auto whole_right = static_cast<std::int64_t>(right);
  if (left >= 0 && right > 0 && static_cast<double>(whole_left) == left &&
      static_cast<double>(whole_right) == right) {
    return static_cast<double>(operation == modulo ? whole_left % whole_right
                                                   : whole_left / whole_right);
  }
  // Above this, real_floor_divide could round where integers do not.
  if (std::abs(left) > 0x1p50) return undecided;
  return operation == modulo ? real_modulo(left, right) : exact(real_floor_divide(left, right));
}

[[gnu::always_inline]] inline double compute(Operation operation, double left, double right) {
  if (!std::isfinite(left + right)) {
    if (!std::isfinite(left)) return left;
    if (operation != logical_and && operation != logical_or) return right;
  }
  switch (operation) {
    case logical_and:
      return left == 0 ? left : right;
    case logical_or:
      return left != 0 ? left : right;
    case add:
      return exact(left + right);
    case subtract:
      return exact(left - right);
    case multiply:
      return exact(left * right);
    case divide:
      return right == 0 ? no_result : exact(left / right);
    case floor_divide:
    case modulo:
      return right == 0 ? no_result : quotient_or_rest(operation, left, right);
    case power:
      return exact(std::pow(left, right));
    case equal:
      return left == right ? 1 : 0;
    case not_equal:
      return left != right ? 1 : 0;
    case less:
      return left < right ? 1 : 0;
    case less_equal:
      return left <= right ? 1 : 0;
    case greater:
      return left > right ? 1 : 0;
    case greater_equal:
      return left >= right ? 1 : 0;
    default:
      return undecided;
  }
}

}  // namespace

class Program::Compiler {
 public:
  Compiler(const Rules& rules, Program& program)
      : rules_(rules), program_(program), point_(rules.parameters().size()) {}

  void add_define(const Define& define) {
    defines_.emplace(define.name, compile(define.value.tree(), define.value.tree().root));
  }

  Register compile(const SyntaxTree& tree, NodeIndex node) {
    if (tree_ != &tree) {
      tree_ = &tree;
      node_reads_ = rules_.reads_of_nodes(tree);
      results_ = &program_.node_results_[tree_];
      results_->resize(tree.nodes.size(), undecided_register);
    }
    return result_of(node);
  }

  Register new_register(double value, const ParameterSet& reads) {
    program_.registers_.push_back(value);
    program_.reads_.push_back(reads);
    return static_cast<Register>(program_.registers_.size() - 1);
  }

 private:
  Register result_of(NodeIndex node) {
    Register& result = (*results_)[node];
    if (result != undecided_register) return result;
    const ParameterSet& reads = node_reads_[node];
    result = reads.none()         ? new_register(number_at_point(node), reads)
             : reads.count() == 1 ? table(node, members(reads).front())
                                  : translate(tree_->nodes[node]);
    return result;
  }

  double number_at_point(NodeIndex node) {
    constexpr std::size_t steps_of_a_throw = 100;
    if (steps_ > table_steps) return undecided;
    Effort effort;
    double number = no_result;
    try {
      const Value value = rules_.evaluate(*tree_, node, point_, effort);
      number = value.is_number() ? exact(value.number()) : undecided;
    } catch (const Error&) {
      steps_ += steps_of_a_throw;
    }
    steps_ += effort.steps;
    return number;
  }

  Register table(NodeIndex node, std::size_t parameter) {
    if (steps_ > table_steps) return undecided_register;
    const auto start = static_cast<Register>(program_.tables_.size());
    for (std::size_t level = 0; level < rules_.levels(parameter); ++level) {
      point_[parameter] = static_cast<Level>(level);
      program_.tables_.push_back(number_at_point(node));
    }
    const Register result = new_register(0, node_reads_[node]);
    program_.code_.push_back({name, result, static_cast<Register>(parameter), start});
    return result;
  }

  Register emit(Operation operation, Register left, Register right, Register condition = 0) {
    const std::vector<ParameterSet>& reads = program_.reads_;
    const Register result = new_register(0, reads[left] | reads[right] | reads[condition]);
    program_.code_.push_back({operation, result, left, right, condition});
    return result;
  }

  Register translate(const SyntaxNode& node) {
    const std::vector<NodeIndex>& operands = node.operands;
    switch (node.operation) {
      case name:
        return defines_.at(node.value.word());
      case call:
        return translate_call(node);
      case logical_not:
        return emit(equal, result_of(operands[0]), zero_register);
      case negate:
        return emit(subtract, zero_register, result_of(operands[0]));
      case choose:
        return emit(choose, result_of(operands[1]), result_of(operands[2]), result_of(operands[0]));
      default:
        break;
    }
    // Gives a register of its own, so that a node that is shared is visited once.
    if (std::isnan(compute(node.operation, 1, 1))) return new_register(undecided, {});
    return emit(node.operation, result_of(operands[0]), result_of(operands[1]));
  }

  Register translate_call(const SyntaxNode& node) {
    const std::string_view function = node.function->name;
    const SyntaxNode& first = tree_->nodes[node.operands[0]];
    const bool takes_list = node.operands.size() == 1 && first.operation == list;
    const std::vector<NodeIndex>& items = takes_list ? first.operands : node.operands;
    const bool is_extreme = function == "min" || function == "max";
    if (takes_list ? is_extreme || function == "sum" : is_extreme && items.size() > 1) {
      Register result = is_extreme ? result_of(items[0]) : zero_register;
      for (const NodeIndex item : items) {
        const Register next = result_of(item);
        result = is_extreme ? emit(choose, next, result,
                                   emit(function == "min" ? less : greater, next, result))
                            : emit(add, result, next);
      }
      return result;
    }
    if (function == "abs" && !takes_list) {
      const Register number = result_of(items[0]);
      return emit(choose, emit(subtract, zero_register, number), number,
                  emit(less, number, zero_register));
    }
    if (function == "ceil_div" || function == "round_up") {
      const Register step = result_of(items[1]);
      const Register negated = emit(subtract, zero_register, result_of(items[0]));
      const Register steps = emit(subtract, zero_register, emit(floor_divide, negated, step));
      return function == "ceil_div" ? steps : emit(multiply, steps, step);
    }
    return new_register(undecided, {});
  }

  const Rules& rules_;
  Program& program_;
  Point point_;
  std::size_t steps_ = 0;
  std::map<std::string, Register> defines_;
  const SyntaxTree* tree_ = nullptr;
  std::vector<ParameterSet> node_reads_;
  std::vector<Register>* results_ = nullptr;
};

Program::Program(const Rules& rules) {
  Compiler compiler(rules, *this);
  compiler.new_register(undecided, {});
  compiler.new_register(0, {});
  for (const Define& define : rules.defines()) compiler.add_define(define);
  for (const Check& check : rules.checks()) {
    check_results_.push_back(compiler.compile(check.expression.tree(), check.node));
  }
}

Register Program::result_of_node(const SyntaxTree& tree, NodeIndex node) const {
  return node_results_.at(&tree)[node];
}

std::vector<Instruction> Program::code_for(std::span<const std::size_t> checks) const {
  std::vector<bool> needed(registers_.size());
  for (const std::size_t check : checks) needed[check_results_[check]] = true;
  std::vector<Instruction> code;
  for (std::size_t i = code_.size(); i-- > 0;) {
    const Instruction& instruction = code_[i];
    if (!needed[instruction.result]) continue;
    code.push_back(instruction);
    if (instruction.operation == name) continue;
    needed[instruction.left] = needed[instruction.right] = needed[instruction.condition] = true;
  }
  std::ranges::reverse(code);
  return code;
}

void Program::run(std::span<const Instruction> code, const Point& point, double* registers) const {
  for (const auto& [operation, result, left, right, condition] : code) {
    if (operation == name) {
      registers[result] = tables_[right + point[left]];
    } else if (operation == choose) {
      const double truth = registers[condition];
      registers[result] = std::isfinite(truth) ? registers[truth != 0 ? left : right] : truth;
    } else {
      registers[result] = compute(operation, registers[left], registers[right]);
    }
  }
}

}  // namespace ocltune
