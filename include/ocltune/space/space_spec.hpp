#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/space/expression.hpp"

namespace ocltune {

struct ParameterSpec {
  std::string name;
  /// Gives the list of values, from sizes, the device, and defines that use only those.
  Expression values;
  /// While this is false, the parameter keeps its first value.
  std::optional<Expression> when;
};

/// A computed value. It may use other defines, declared in any order.
struct Define {
  std::string name;
  Expression value;
};

/// A space before its sizes and device are known.
struct SpaceSpec {
  std::vector<ParameterSpec> parameters;
  std::vector<Define> defines;
  std::vector<Expression> constraints;
};

/// Letters, digits and underscores, with no digit first, and not a keyword of expressions.
bool is_identifier(std::string_view name);

/// Safe in a -D option: letters, digits and _ . + - / : = @
bool is_option_word(std::string_view word);
/// Throws Error for any other word.
void check_option_value(const Value& value);

/// Indices of the defines, each after those that it uses. Throws Error for a cycle.
std::vector<std::size_t> define_order(const SpaceSpec& spec);

/// Everything that an expression can see: `constants` (sizes and device), `config` and the defines.
Scope full_scope(const SpaceSpec& spec, const Scope& constants, const Config& config);

/// The text of the first constraint that `config` breaks. Its values need not be in the lists.
/// A constraint or define that has no result there (a division by zero) counts as broken.
std::optional<std::string> broken_constraint(const SpaceSpec& spec, const Scope& constants,
                                             const Config& config);

}  // namespace ocltune
