#include "ocltune/problem/source/program_part.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "ocltune/problem/source/program_variables.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/problem/source/top_level_names.hpp"

namespace ocltune {
namespace {

constexpr std::string_view part_prefix = "ocltune_part";

std::string with_lines_joined(std::string code) {
  std::erase(code, '\r');
  for (std::size_t at = 0; (at = code.find("\\\n", at)) != std::string::npos;) code.erase(at, 2);
  return code;
}

/// Other pragmas may stay in force for the parts that follow.
bool is_harmless_pragma(const Tokens& words) {
  return is_one_of(words[0], "unroll nounroll ivdep once") ||
         (words.size() > 1 && is_one_of(words[0] + words[1], "clangloop OPENCLEXTENSION"));
}

/// The text of a _Pragma may come from any macro, so any word of a lasting pragma counts.
bool may_leave_state(const std::string& code) {
  const std::vector<std::string> words = identifiers(code);
  const auto is_lasting = [](const std::string& word) {
    return is_one_of(word, "FP_CONTRACT STDC GCC attribute float_control fp optimize pack");
  };
  return std::ranges::count(words, "__COUNTER__") > 0 ||
         (std::ranges::count(words, "_Pragma") > 0 && std::ranges::any_of(words, is_lasting));
}

/// A changed name would show in a string. One that is made for a _Pragma does no harm.
bool may_spell_names(const std::string& code, const TopLevelNames& top_level) {
  std::vector<std::string> words = identifiers(code);
  const auto is_own_name = [](const std::string& word) {
    return is_one_of(word, "__func__ __FUNCTION__ __PRETTY_FUNCTION__");
  };
  return std::ranges::any_of(words, is_own_name) ||
         (std::ranges::count(words, "_Pragma") == 0 && top_level.reach(words, "#"));
}

}  // namespace

bool ProgramPart::take_options(const std::string& options) {
  std::istringstream words(options);
  for (std::string word; words >> word;) {
    if (word.starts_with("-U") || word.starts_with("-i")) return false;
    if (!word.starts_with("-D")) {
      // A quoted folder may hold spaces, and words that look like options.
      for (char next = 0; std::ranges::count(word, '"') % 2 == 1 && words.get(next);) word += next;
      options_ += word + " ";
      continue;
    }
    word.erase(0, 2);
    if (word.empty()) words >> word;
    const std::size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    if (word.find_first_of("\"'\\") != std::string::npos || identifiers(name) != Tokens{name}) {
      return false;
    }
    // The compiler's own headers may ask for such a macro.
    if (is_predefined(name)) {
      options_ += "-D" + word + " ";
    } else {
      passed_macros_.emplace_back(name,
                                  equals == std::string::npos ? "1" : word.substr(equals + 1));
    }
  }
  return true;
}

std::optional<ProgramPart> ProgramPart::of(const std::string& source, const std::string& options) {
  ProgramPart part;
  if (!part.take_options(options) || has_program_variables(source)) return std::nullopt;
  std::string code;
  for (const auto& [name, value] : part.passed_macros_) {
    code += fmt::format("#define {} {}\n", name, value);
  }
  code += with_lines_joined(without_comments(source));
  if (may_leave_state(code)) return std::nullopt;
  const TopLevelNames top_level(outline(code));
  if (!top_level.are_all_known() || may_spell_names(code, top_level)) return std::nullopt;
  part.names_ = top_level.names();
  for (const Directive& directive : directives(code)) {
    const std::string& keyword = directive.keyword;
    const Tokens words = tokens_of(directive.rest);
    if (words.empty()) continue;
    if (keyword == "include" || (keyword == "pragma" && !is_harmless_pragma(words))) {
      return std::nullopt;
    }
    if (keyword == "define" || keyword == "undef") part.own_macros_.insert(words[0]);
    if (!keyword.starts_with("if") && !keyword.starts_with("elif")) continue;
    // A name is changed by a macro, which a condition would notice. It may also paste the name into
    // one that nothing defines, and would silently take that for 0.
    const auto is_changed = [&](const std::string& word) { return part.names_.contains(word); };
    if (std::ranges::any_of(words, is_changed) || top_level.reach(words, "##")) return std::nullopt;
  }
  part.source_ = source;
  return part;
}

std::string ProgramPart::text(std::size_t number) const {
  std::vector<std::pair<std::string, std::string>> set = passed_macros_;
  for (const std::string& name : names_) set.emplace_back(name, name_in_part(name, number));
  // The next part stumbles over this one if the compiler cannot restore macros.
  set.emplace_back(part_prefix, "");
  std::set<std::string> saved = own_macros_;
  std::string before;
  for (const auto& [name, value] : set) {
    saved.insert(name);
    before += fmt::format("#ifdef {0}\n#error {0} is a macro already\n#endif\n#define {0} {1}\n",
                          name, value);
  }
  std::string saving;
  std::string restoring;
  for (const std::string& name : saved) {
    saving += fmt::format("#pragma push_macro(\"{}\")\n", name);
    restoring += fmt::format("#pragma pop_macro(\"{}\")\n", name);
  }
  return saving + before + "#line 1\n" + source_ + "\n\n" + restoring;
}

std::string name_in_part(const std::string& name, std::size_t number) {
  return fmt::format("{}{}_{}", part_prefix, number, name);
}

std::string name_in_source(std::string name) {
  const std::size_t at = name.find(part_prefix);
  if (at != std::string::npos) name.erase(at, name.find('_', at + part_prefix.size()) + 1 - at);
  return name;
}

}  // namespace ocltune
