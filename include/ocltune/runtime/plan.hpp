#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/runtime/element_type.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

struct Argument {
  enum class Kind { buffer, value, local, bytes };
  Kind kind = Kind::buffer;
  /// The name of the buffer, or of the file that holds a struct's bytes.
  std::string name;
  ElementType type;
  /// One for each lane of a value, or the size in bytes of local memory.
  std::vector<Expression> values;
};

/// One launch, or a loop over further steps.
struct Step {
  std::optional<Expression> when;

  std::string kernel;
  std::vector<Argument> args;
  std::vector<Expression> global;
  /// Empty: the driver chooses.
  std::vector<Expression> local;
  /// Compiler options for this launch alone.
  std::string options;

  std::vector<Step> body;
  std::string variable;
  std::optional<Expression> passes;
  /// The buffer that is cleared before each pass, and ends the loop when it stays zero.
  std::string while_flag;
  /// Pairs of buffers' names, exchanged after each pass.
  std::vector<std::array<std::string, 2>> swaps;

  bool is_loop() const { return kernel.empty(); }
};

/// How to build and launch a kernel in any configuration, at any sizes. It is all that an
/// application needs to know of a problem.
struct Plan {
  std::string name;
  std::string options;
  Scope sizes;
  SpaceSpec space;
  /// May leave parameters out. A word that is not among the parameter's values is an expression
  /// over sizes and the device.
  std::optional<Config> stated_default;
  /// Parameters and defines that the source never mentions. They get no -D, and cause no rebuild.
  std::set<std::string> launch_only;
  /// Parameters that only `#pragma unroll` reads. As in Kernel Tuner, 0 leaves the count to the
  /// compiler, which would refuse "unroll 0".
  std::set<std::string> unroll_factors;
  std::vector<Step> launches;
  /// Elements in each scratch buffer.
  std::map<std::string, Expression> scratch_counts;
};

/// A number, made an integer where it is whole: 1e6 and 1000000 are one size in the store.
Value as_size(const Value& value);

/// The stated default, completed with first values; without one, the space's first configuration.
/// Throws Error if it breaks a constraint.
Config default_config(const Plan& plan, const Space& space, const Scope& constants);

/// The macros that a configuration defines, in order. `scope` comes from full_scope().
std::vector<std::pair<std::string, std::string>> macros(const Plan& plan, const Scope& scope);
/// The plan's options, then a -D for each macro.
std::string build_options(const Plan& plan, const Scope& scope);

}  // namespace ocltune
