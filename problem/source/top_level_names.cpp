#include "ocltune/problem/source/top_level_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/problem/source/source_scan.hpp"

namespace ocltune {
namespace {

bool belongs_to_language(const std::string& name) {
  return is_predefined(name) || find_element_type(name) ||
         is_one_of(name,
                   "_Pragma _Static_assert bool const constant enum event_t extern false global "
                   "inline intptr_t kernel local private ptrdiff_t restrict sampler_t signed "
                   "size_t sizeof static struct true typedef uintptr_t union unsigned void "
                   "volatile");
}

/// Whether what ends before `next` is being declared, as opposed to a type or a qualifier.
bool is_declarator(TokenSpan tokens, std::size_t next) {
  return next >= tokens.size() || is_one_of(tokens[next], "( [ { } = , ;");
}

}  // namespace

bool is_one_of(const std::string& word, std::string_view list) {
  return fmt::format(" {} ", list).find(" " + word + " ") != std::string::npos;
}

TopLevelNames::TopLevelNames(const std::vector<Definition>& definitions) {
  for (const Definition& definition : definitions) {
    if (definition.kind == Definition::Kind::macro) macros_[definition.name].push_back(definition);
  }
  for (const Definition& definition : definitions) {
    if (definition.kind == Definition::Kind::macro) continue;
    scan(definition.tokens, {});
    are_all_known_ = are_all_known_ && !declares_unknown_name(definition);
  }
  std::erase_if(names_, belongs_to_language);
}

bool TopLevelNames::reach(TokenSpan words, const std::string& token) const {
  Tokens open(words.begin(), words.end());
  std::set<std::string> seen;
  while (!open.empty()) {
    const auto macro = macros_.find(open.back());
    open.pop_back();
    if (macro == macros_.end() || !seen.insert(macro->first).second) continue;
    for (const Definition& definition : macro->second) {
      if (std::ranges::count(definition.tokens, token) > 0) return true;
      open.insert(open.end(), definition.tokens.begin(), definition.tokens.end());
    }
  }
  return false;
}

bool TopLevelNames::declares_unknown_name(const Definition& definition) const {
  const TokenSpan tokens = definition.tokens;
  // A macro's conditions must be the first of the declaration's own, and in the same branch.
  const auto is_in_force = [&](const Definition& macro) {
    const auto [own, further] = std::ranges::mismatch(macro.conditions, definition.conditions);
    return own == macro.conditions.end() &&
           (further == definition.conditions.end() || !further->front().starts_with("el"));
  };
  bool is_in_value = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (is_one_of(tokens[at], "= , ;")) is_in_value = tokens[at] == "=";
    if (is_one_of(tokens[at], "( [ {") && (tokens[at] != "{" || !may_hold_names(tokens, at))) {
      at = closing_bracket(tokens, at);
      continue;
    }
    const auto macro = macros_.find(tokens[at]);
    if (is_in_value || macro == macros_.end()) continue;
    if (is_declarator(tokens, at + 1) && std::ranges::none_of(macro->second, is_in_force)) {
      return true;
    }
    const bool is_called = at + 1 < tokens.size() && tokens[at + 1] == "(";
    const std::size_t end = is_called ? closing_bracket(tokens, at + 1) + 1 : at + 1;
    if (is_declarator(tokens, end) && reach(tokens.subspan(at, 1), "##")) return true;
  }
  return false;
}

/// Passes over initial values, parameters, attributes and bodies, except those of an enum.
void TopLevelNames::scan(TokenSpan tokens, TokenSpan macro_parameters) {
  bool is_in_value = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string& token = tokens[at];
    if (token == "(" || token == "[" || token == "{") {
      const std::size_t end = closing_bracket(tokens, at);
      if (!is_in_value && may_hold_names(tokens, at)) {
        scan(tokens.subspan(at + 1, end - at - 1), macro_parameters);
      }
      at = end;
    } else if (token == "=" || token == "," || token == ";") {
      is_in_value = token == "=";
    } else if (!is_in_value && is_name_token(token) &&
               std::ranges::count(macro_parameters, token) == 0) {
      add(token);
    }
  }
}

bool TopLevelNames::may_hold_names(TokenSpan tokens, std::size_t open) const {
  if (open == 0) return false;
  if (tokens[open] == "(") return macros_.contains(tokens[open - 1]);
  return tokens[open - 1] == "enum" || (open > 1 && tokens[open - 2] == "enum");
}

void TopLevelNames::add(const std::string& name) {
  const auto macro = macros_.find(name);
  if (macro == macros_.end()) {
    names_.insert(name);
  } else if (followed_.insert(name).second) {
    for (const Definition& definition : macro->second) {
      const TokenSpan body = definition.tokens;
      const bool has_parameters = !body.empty() && body.front() == "(";
      scan(body, body.first(has_parameters ? closing_bracket(body, 0) : 0));
    }
  }
}

}  // namespace ocltune
