#pragma once

#include <bitset>
#include <map>
#include <string>
#include <vector>

#include "ocltune/space/language/evaluator.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

using ParameterSet = std::bitset<max_parameters>;

std::vector<std::size_t> members(const ParameterSet& set);

/// One thing that a valid point satisfies.
struct Check {
  enum class Kind : std::uint8_t {
    /// `parameter` is at its first value, or the expression is true.
    when,
    /// The expression has a result.
    define,
    /// The expression is true. A constraint gives one check for each side of an outermost `and`.
    constraint,
  };

  Kind kind;
  Expression expression;
  NodeIndex node;
  /// For messages.
  std::string label;
  ParameterSet reads;
  std::size_t parameter = 0;
};

/// A SpaceSpec with its names checked and its lists of values computed.
class Rules {
 public:
  /// Throws Error for a bad name or list.
  Rules(const SpaceSpec& spec, Scope constants);

  const std::vector<Parameter>& parameters() const { return parameters_; }
  std::size_t levels(std::size_t parameter) const { return parameters_[parameter].values.size(); }
  double combinations(const ParameterSet& set) const;
  /// The defines that depend on parameters, each after those that it uses.
  const std::vector<Define>& defines() const { return defines_; }
  /// The `when`s, each after those that it reads; then the defines; then the constraints.
  const std::vector<Check>& checks() const { return checks_; }

  /// For each node, the parameters of more than one value that it depends on.
  std::vector<ParameterSet> reads_of_nodes(const SyntaxTree& tree) const;
  /// Throws NoResult or Error.
  Value evaluate(const SyntaxTree& tree, NodeIndex node, const Point& point, Effort& effort) const;

 private:
  /// A parameter, or one of `defines_`.
  struct Variable {
    bool is_parameter;
    std::size_t index;
    ParameterSet reads;
  };

  void add_defines(const SpaceSpec& spec);
  void add_values(const ParameterSpec& spec, Parameter& parameter) const;
  void add_whens(const SpaceSpec& spec);
  void add_constraint(const Expression& constraint);

  std::vector<Parameter> parameters_;
  std::vector<Define> defines_;
  std::vector<Check> checks_;
  Scope constants_;
  std::map<std::string, Variable, std::less<>> variables_;
};

}  // namespace ocltune
