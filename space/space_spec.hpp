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

/// Everything that an expression can see: `constants` (sizes and device), `config` and the defines.
Scope full_scope(const SpaceSpec& spec, const Scope& constants, const Config& config);

/// The text of the first constraint that `config` breaks. Its values need not be in the lists.
std::optional<std::string> broken_constraint(const SpaceSpec& spec, const Scope& constants,
                                             const Config& config);

}  // namespace ocltune
