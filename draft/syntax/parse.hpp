#pragma once

#include "ocltune/draft/syntax/macros.hpp"
#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// Runs the program ocltune-parse, which lies beside this one or on the PATH. What is wrong with
/// the source is among the result's `errors`. Throws Error if the program is missing.
Program parse(const std::string& source, const std::string& options, const CompilerMacros& macros,
              const std::map<std::string, std::int64_t>& symbols = {});

/// The first few errors, a line for each.
std::string errors_text(const Program& program);

/// For a host such as Python, which ocltune-parse does not lie beside. Call it before any parsing.
void use_parser_program(const std::string& path);

}  // namespace ocltune::syntax
