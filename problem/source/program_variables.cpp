#include "ocltune/problem/source/program_variables.hpp"

#include <algorithm>

#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/problem/source/source_scan.hpp"

namespace ocltune {
namespace {

/// From the first token of a declaration on.
bool declares_variable(TokenSpan tokens) {
  bool is_constant = false;
  bool has_name = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& token = tokens[at];
    if (token == "=" || token == ";") return at > 1 && has_name && !is_constant;
    if (token == "typedef" || token == "(") break;
    if (token == "__attribute__") {
      at = closing_bracket(tokens, at + 1);
    } else if (token == "[" || token == "{") {
      has_name = has_name && token == "[";
      at = closing_bracket(tokens, at);
    } else {
      has_name = is_name_token(token);
    }
    // What a pointer points to says nothing of the pointer.
    if (token == "*") is_constant = false;
    is_constant |=
        token == "const" || token == "constant" || token == "__constant" || token == "sampler_t";
  }
  return false;
}

bool holds_variable(const Definition& definition) {
  const TokenSpan tokens = definition.tokens;
  if (definition.kind == Definition::Kind::macro) return false;
  if (definition.kind != Definition::Kind::function) {
    const bool only_names_a_struct = tokens.size() == 3 && tokens.front() == "struct";
    return !only_names_a_struct && declares_variable(tokens);
  }
  for (auto token = std::ranges::find(tokens, "{"); token != tokens.end(); ++token) {
    if (*token == "static" && declares_variable({token, tokens.end()})) return true;
  }
  return false;
}

}  // namespace

bool has_program_variables(const std::string& source) {
  return std::ranges::any_of(outline(without_comments(source)), holds_variable);
}

}  // namespace ocltune
