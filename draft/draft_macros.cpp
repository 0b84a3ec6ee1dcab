#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "ocltune/draft/kernel_facts.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/space_spec.hpp"

namespace ocltune {
namespace {

std::string lower_case(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

bool is_tuning_name(const std::string& name) {
  return name_holds(name, {"tile", "block", "group", "wg", "local", "unroll", "vec", "item", "wpt",
                           "per_", "chunk", "thread", "lanes"}) ||
         name == "TS" || name == "VW" || name == "BS";
}

bool names_the_result(const std::string& name) {
  return !is_tuning_name(name) &&
         (is_size_name(name) ||
          name_holds(name, {"iter", "steps", "radius", "bins", "seed", "scale", "max", "offset"}));
}

/// As Kernel Tuner does, a problem file defines these from its launch.
bool is_grid_size(const std::string& name) {
  return name == "grid_size_x" || name == "grid_size_y" || name == "grid_size_z";
}

Tokens without_parentheses(Tokens tokens) {
  std::erase_if(tokens, [](const std::string& token) { return token == "(" || token == ")"; });
  return tokens;
}

bool asks_if_undefined(const Tokens& condition, const std::string& name) {
  const Tokens plain = without_parentheses(condition);
  return plain == Tokens{"ifndef", name} || plain == Tokens{"if", "!", "defined", name};
}

/// A problem file defines kernel_tuner, so it must give whatever such a block would.
bool is_hidden_from_tuner(const Definition& macro) {
  return std::ranges::any_of(macro.conditions, [](const Tokens& condition) {
    return asks_if_undefined(condition, "kernel_tuner");
  });
}

bool is_default(const Definition& macro) {
  if (macro.conditions.empty() || macro.tokens.empty()) return false;
  return asks_if_undefined(macro.conditions.back(), macro.name) || is_hidden_from_tuner(macro);
}

void add_defined_macro(const Definition& macro, KernelFacts& facts, Draft& draft) {
  const std::string& name = macro.name;
  if (is_grid_size(name) && is_hidden_from_tuner(macro)) return;
  const Tokens value = without_parentheses(macro.tokens);
  const auto number = value.size() == 1 ? integer_literal(value[0]) : std::nullopt;
  if (number && is_default(macro) && is_identifier(name) && !names_the_result(name)) {
    facts.tunables.try_emplace(name, *number);
    return;
  }
  if (const auto expression = as_expression(macro.tokens, {})) {
    facts.constants.try_emplace(name, number ? std::to_string(*number) : "(" + *expression + ")");
  }
  if (is_hidden_from_tuner(macro)) {
    if (std::ranges::count(draft.defines, name, &DraftLine::key) > 0) return;
    const std::string word = fmt::format("'{}'", fmt::join(macro.tokens, ""));
    draft.defines.push_back({name, json_expression(number ? std::to_string(*number) : word),
                             "The source gives it this value only without kernel_tuner."});
  } else if (is_default(macro)) {
    draft.parameters.push_back(
        {"", "",
         name + " has an #ifndef default too. List it here if it leaves the result alone."});
  } else if (number && is_tuning_name(name)) {
    draft.parameters.push_back(
        {"", "",
         fmt::format("To tune {0}, wrap its #define in #ifndef {0}, and list it here.", name)});
  }
}

/// The preprocessor takes a name that nothing defines for 0, so the compiler does not miss it.
void add_switches(KernelFacts& facts, const Scope& missing, Draft& draft) {
  std::set<std::string> seen = {"defined", "kernel_tuner"};
  for (const Definition& definition : facts.definitions) seen.insert(definition.name);
  for (const Definition* definition : facts.body.reached()) {
    for (const Tokens& condition : definition->conditions) {
      if (condition[0] == "pragma") continue;
      const bool tests_value = (condition[0] == "if" || condition[0] == "elif") &&
                               std::ranges::count(condition, "defined") == 0;
      for (const std::string& name : TokenSpan(condition).subspan(1)) {
        if (!is_identifier(name) || is_predefined(name) || missing.contains(name) ||
            !seen.insert(name).second) {
          continue;
        }
        if (tests_value) {
          facts.tunables[name] = 0;
        } else {
          draft.parameters.push_back({"", "",
                                      fmt::format("The source asks whether {0} is defined. To tune "
                                                  "that, write #if {0}, and list [0, 1] here.",
                                                  name)});
        }
      }
    }
  }
}

}  // namespace

bool name_holds(std::string name, std::initializer_list<std::string_view> parts) {
  name = lower_case(std::move(name));
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

bool is_size_name(std::string name) {
  name = lower_case(std::move(name));
  return name == "n" || name == "m" || name == "k" || name == "w" || name == "h" || name == "nx" ||
         name == "ny" || name == "nz" || name.starts_with("n_") || name.starts_with("ld") ||
         name_holds(name, {"num", "count", "size", "len", "rows", "cols", "columns", "width",
                           "height", "depth", "dim", "pitch", "total", "elem"});
}

std::string undefined_macro_comment(const std::string& name) {
  return guess_mark + "the source uses " + name + ", but never defines it.";
}

void draft_macros(KernelFacts& facts, const Scope& missing_macros, Draft& draft) {
  for (const auto& [name, value] : missing_macros) {
    if (is_grid_size(name)) continue;
    const std::string comment = undefined_macro_comment(name);
    if (value.is_word()) {
      draft.defines.push_back({name, json_string("'" + value.word() + "'"), comment});
    } else if (is_tuning_name(name) && facts.body.mentions({name})) {
      facts.tunables[name] = value.integer();
    } else if (is_size_name(name)) {
      facts.size_macros.push_back(name);
      facts.constants[name] = name;
    } else {
      draft.defines.push_back({name, value.text(), comment});
      facts.constants[name] = name;
    }
  }
  for (const Definition* definition : facts.body.reached()) {
    if (definition->kind == Definition::Kind::macro && !missing_macros.contains(definition->name)) {
      add_defined_macro(*definition, facts, draft);
    }
  }
  add_switches(facts, missing_macros, draft);
}

}  // namespace ocltune
