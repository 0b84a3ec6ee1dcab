#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/problem/source/source_outline.hpp"

namespace ocltune::syntax {

/// A preprocessor line with its continuations, in any branch.
struct MacroLine {
  /// "if", "define"...
  std::string keyword;
  Tokens words;
};

std::vector<MacroLine> macro_lines(const std::string& source);

/// The -D, -U and -cl-… options, each as one word.
std::vector<std::string> frontend_options(const std::string& options);

/// What a source and its options do with macros.
struct MacroUses {
  std::set<std::string> defined;
  /// A condition depends on these, directly or through other macros.
  std::set<std::string> tested;
  /// Of those, the ones whose values matter.
  std::set<std::string> evaluated;
};

MacroUses macro_uses(const std::string& source, const std::string& options);

/// The text of each macro that a compiler has before it reads a source; nothing if it is undefined.
using CompilerMacros = std::map<std::string, std::optional<std::string>>;

/// Asks the device's compiler about those of its macros that the source tests, and about doubles.
/// Empty where this machine has no such device, as when workers run elsewhere.
CompilerMacros compiler_macros(const std::string& source, const std::string& options,
                               const std::string& device);

}  // namespace ocltune::syntax
