#include "ocltune/space/constraints/rules.hpp"

#include <algorithm>
#include <set>

#include "ocltune/space/dependency_order.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t max_checks = 10'000;

void check_names(const SpaceSpec& spec, const Scope& constants) {
  std::map<std::string, std::string> kinds;
  const auto declare = [&](const std::string& kind, const std::string& name) {
    if (!is_identifier(name) && !(kind == "size" && name.starts_with("device."))) {
      throw Error(in_quotes(name) + " cannot name a " + kind +
                  "; use letters, digits and _, with no digit first, and no keyword such as 'in'");
    }
    const auto [earlier, is_new] = kinds.emplace(name, kind);
    if (!is_new) {
      throw Error(in_quotes(name) + " names both a " + earlier->second + " and a " + kind +
                  "; rename one");
    }
  };
  for (const auto& constant : constants) declare("size", constant.first);
  for (const ParameterSpec& parameter : spec.parameters) declare("parameter", parameter.name);
  for (const Define& define : spec.defines) declare("define", define.name);

  const auto check_uses = [&](const std::string& place, const Expression& expression) {
    for (const std::string& name : expression.names()) {
      if (kinds.contains(name)) continue;
      std::vector<std::string> known;
      known.reserve(kinds.size());
      for (const auto& entry : kinds) known.push_back(entry.first);
      throw Error(place + " " + in_quotes(expression.text()) + ": " +
                  unknown_name("name", name, known).what());
    }
  };
  for (const ParameterSpec& parameter : spec.parameters) {
    check_uses("parameter " + parameter.name + ": values", parameter.values);
    if (parameter.when) check_uses("parameter " + parameter.name + ": when", *parameter.when);
  }
  for (const Define& define : spec.defines) {
    check_uses("define " + define.name + " =", define.value);
  }
  for (const Expression& constraint : spec.constraints) check_uses("constraint", constraint);
}

}  // namespace

std::vector<std::size_t> members(const ParameterSet& set) {
  std::vector<std::size_t> result;
  for (std::size_t i = 0, count = set.count(); result.size() < count; ++i) {
    if (set[i]) result.push_back(i);
  }
  return result;
}

Rules::Rules(const SpaceSpec& spec, Scope constants) : constants_(std::move(constants)) {
  if (spec.parameters.size() > max_parameters) {
    throw Error("there are more parameters than the limit of " + std::to_string(max_parameters));
  }
  check_names(spec, constants_);
  for (const ParameterSpec& parameter : spec.parameters) {
    variables_.emplace(parameter.name, Variable{true, parameters_.size()});
    parameters_.push_back({parameter.name});
  }
  add_defines(spec);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::string& name = parameters_[i].name;
    at_place("parameter " + name, [&] { add_values(spec.parameters[i], parameters_[i]); });
    variables_.at(name).reads[i] = levels(i) > 1;
  }
  if (combinations(ParameterSet().set()) > 1e300) {
    throw Error(
        "there are more combinations than the limit of 10^300; shorten the lists of values");
  }
  for (const Define& define : defines_) {
    variables_.at(define.name).reads =
        reads_of_nodes(define.value.tree())[define.value.tree().root];
  }
  add_whens(spec);
  for (const Define& define : defines_) {
    checks_.push_back({Check::Kind::define, define.value, define.value.tree().root,
                       "define " + define.name + " = " + in_quotes(define.value.text()),
                       variables_.at(define.name).reads});
  }
  for (const Expression& constraint : spec.constraints) add_constraint(constraint);
}

void Rules::add_defines(const SpaceSpec& spec) {
  const auto varies = [&](const std::string& name) { return variables_.contains(name); };
  for (const std::size_t index : define_order(spec)) {
    const Define& define = spec.defines[index];
    if (std::ranges::any_of(define.value.names(), varies)) {
      variables_.emplace(define.name, Variable{false, defines_.size()});
      defines_.push_back(define);
    } else {
      constants_ = full_scope({.defines = {define}}, constants_, {});
    }
  }
}

void Rules::add_values(const ParameterSpec& spec, Parameter& parameter) const {
  for (const std::string& name : spec.values.names()) {
    if (variables_.contains(name)) {
      throw Error("its values cannot depend on " + in_quotes(name) +
                  ", which is tuned; list them all and add a constraint");
    }
  }
  const Value values = spec.values.evaluate(constants_);
  if (!values.is_list() || values.list().empty()) {
    throw Error("needs a list of one or more values, but " + in_quotes(spec.values.text()) +
                " gives " + in_quotes(values.text()));
  }
  std::set<Value> seen;
  for (const Value& value : values.list()) {
    if (value.is_list()) {
      throw Error("a value must be a number or a word, not the list " + in_quotes(value.text()));
    }
    if (value.is_word() && value.word().find('\0') != std::string::npos) {
      throw Error("a word cannot hold the character NUL");
    }
    if (seen.insert(value).second) parameter.values.push_back(value);
  }
  if (parameter.values.size() > max_levels) {
    throw Error("has more values than the limit of " + std::to_string(max_levels));
  }
}

void Rules::add_whens(const SpaceSpec& spec) {
  std::vector<Dependent> items;
  for (const ParameterSpec& parameter : spec.parameters) {
    items.push_back({parameter.name});
    if (parameter.when) items.back().uses = parameter.when->names();
  }
  for (const Define& define : defines_) items.push_back({define.name, define.value.names()});
  for (const std::size_t i : dependency_order(items, "the 'when' conditions")) {
    if (i >= parameters_.size() || !spec.parameters[i].when || levels(i) == 1) continue;
    const Expression& when = *spec.parameters[i].when;
    checks_.push_back({Check::Kind::when, when, when.tree().root,
                       "parameter " + parameters_[i].name + ": when " + in_quotes(when.text()),
                       reads_of_nodes(when.tree())[when.tree().root].set(i), i});
  }
}

void Rules::add_constraint(const Expression& constraint) {
  const SyntaxTree& tree = constraint.tree();
  const std::vector<ParameterSet> reads = reads_of_nodes(tree);
  for (std::vector<NodeIndex> parts = {tree.root}; !parts.empty();) {
    const NodeIndex part = parts.back();
    parts.pop_back();
    const SyntaxNode& node = tree.nodes[part];
    if (node.operation == Operation::logical_and) {
      parts.insert(parts.end(), node.operands.rbegin(), node.operands.rend());
      continue;
    }
    if (checks_.size() >= max_checks) {
      throw Error("there are more constraints than the limit of " + std::to_string(max_checks));
    }
    checks_.push_back({Check::Kind::constraint, constraint, part,
                       "constraint " + in_quotes(constraint.text()), reads[part]});
  }
}

double Rules::combinations(const ParameterSet& set) const {
  double product = 1;
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    if (set[i]) product *= static_cast<double>(levels(i));
  }
  return product;
}

std::vector<ParameterSet> Rules::reads_of_nodes(const SyntaxTree& tree) const {
  std::vector<ParameterSet> reads(tree.nodes.size());
  for (std::size_t i = 0; i < reads.size(); ++i) {
    const SyntaxNode& node = tree.nodes[i];
    for (const NodeIndex operand : node.operands) reads[i] |= reads[operand];
    if (node.operation != Operation::name) continue;
    const auto variable = variables_.find(node.value.word());
    if (variable != variables_.end()) reads[i] = variable->second.reads;
  }
  return reads;
}

Value Rules::evaluate(const SyntaxTree& tree, NodeIndex node, const Point& point,
                      Effort& effort) const {
  std::map<std::size_t, Value> known_defines;
  const LookUp look_up = [&](const std::string& name) -> Value {
    const auto variable = variables_.find(name);
    if (variable == variables_.end()) return constants_.at(name);
    const std::size_t index = variable->second.index;
    if (variable->second.is_parameter) return parameters_[index].values[point[index]];
    if (!known_defines.contains(index)) {
      const SyntaxTree& define = defines_[index].value.tree();
      known_defines.emplace(index, evaluate_node(define, define.root, look_up, effort));
    }
    return known_defines.at(index);
  };
  return evaluate_node(tree, node, look_up, effort);
}

}  // namespace ocltune
