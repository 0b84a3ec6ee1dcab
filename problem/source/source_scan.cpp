#include "ocltune/problem/source/source_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "ocltune/base/text.hpp"
#include "ocltune/problem/source/source_outline.hpp"

namespace ocltune {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

std::size_t literal_end(std::string_view source, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < source.size() && source[at] != source[quote] && source[at] != '\n') {
    at += source[at] == '\\' ? 2 : 1;
  }
  return at;
}

/// A preprocessor branch: whether it is compiled, and whether an earlier one of its #if was.
/// Unset where that depends on the device or a configuration.
struct Branch {
  std::optional<bool> compiled;
  std::optional<bool> any_taken;
};

/// Follows the conditions that only ask whether a name is defined, as guards and switches do.
class Conditions {
 public:
  Conditions(const std::set<std::string>& passed, const std::string& options)
      : passed_(passed), options_(options) {}

  void follow(const std::string& keyword, const Tokens& words) {
    if (keyword.starts_with("if")) {
      const std::optional<bool> holds = truth(keyword, words);
      open_.push_back({holds, holds});
    } else if (keyword.starts_with("el") && !open_.empty()) {
      Branch& branch = open_.back();
      const std::optional<bool> holds = keyword == "else" ? true : truth("if", words);
      if (branch.any_taken == false) {
        branch = {holds, holds};
      } else {
        branch.compiled = branch.any_taken ? std::optional(false) : std::nullopt;
      }
    } else if (keyword == "endif" && !open_.empty()) {
      open_.pop_back();
    } else if ((keyword == "define" || keyword == "undef") && !words.empty() &&
               std::ranges::count(open_, false, &Branch::compiled) == 0) {
      defined_[words[0]] = is_certain() ? std::optional(keyword == "define") : std::nullopt;
    }
  }

  bool is_certain() const {
    return std::ranges::all_of(open_, [](const Branch& branch) { return branch.compiled == true; });
  }

 private:
  std::optional<bool> is_defined(const std::string& name) const {
    if (defined_.contains(name)) return defined_.at(name);
    if (passed_.contains(name)) return true;
    const auto is_variant = [&](const std::string& tuned) { return name.starts_with(tuned + "_"); };
    const bool may_be = options_.find(name) != nowhere || is_predefined(name) ||
                        std::ranges::any_of(passed_, is_variant);
    return may_be ? std::nullopt : std::optional(false);
  }

  std::optional<bool> truth(const std::string& keyword, Tokens words) const {
    std::erase_if(words, [](const std::string& word) { return word == "(" || word == ")"; });
    if (words == Tokens{"0"} || words == Tokens{"1"}) return words[0] == "1";
    if (keyword != "if") words.insert(words.begin(), "defined");
    if (keyword == "ifndef") words.insert(words.begin(), "!");
    const bool negated = !words.empty() && words[0] == "!";
    if (words.size() != (negated ? 3 : 2) || words[words.size() - 2] != "defined") return {};
    const std::optional<bool> found = is_defined(words.back());
    return found ? std::optional(*found != negated) : std::nullopt;
  }

  const std::set<std::string>& passed_;
  const std::string& options_;
  std::map<std::string, std::optional<bool>> defined_;
  std::vector<Branch> open_;
};

}  // namespace

std::string without_comments(std::string_view source) {
  std::string code(source);
  for (std::size_t at = 0; at < code.size(); ++at) {
    const std::string_view pair = source.substr(at, 2);
    if (code[at] == '"' || code[at] == '\'') {
      at = literal_end(source, at);
    } else if (pair == "//" || pair == "/*") {
      const bool block = pair == "/*";
      const std::size_t found = source.find(block ? "*/" : "\n", at + 2);
      const std::size_t end = found == nowhere ? code.size() : found + (block ? 2 : 0);
      for (; at < end; ++at) code[at] = code[at] == '\n' ? '\n' : ' ';
      --at;
    }
  }
  return code;
}

std::vector<Directive> directives(std::string_view code) {
  std::vector<Directive> found;
  for (std::size_t begin = 0, line = 1; begin < code.size(); ++line) {
    const std::size_t end = std::min(code.size(), code.find('\n', begin));
    if (std::string_view text = trimmed(code.substr(begin, end - begin)); text.starts_with('#')) {
      text = trimmed(text.substr(1));
      const auto length = static_cast<std::size_t>(
          std::ranges::find_if_not(text, is_name_character) - text.begin());
      found.push_back({line, begin, end, std::string(text.substr(0, length)),
                       std::string(trimmed(text.substr(length)))});
    }
    begin = end + 1;
  }
  return found;
}

std::vector<std::string> identifiers(std::string_view code) {
  std::vector<std::string> names;
  for (const auto* at = code.begin(); at != code.end();) {
    const auto* begin = std::find_if(at, code.end(), is_name_character);
    at = std::find_if_not(begin, code.end(), is_name_character);
    if (begin != at) names.emplace_back(begin, at);
  }
  return names;
}

bool is_predefined(std::string_view name) {
  constexpr std::array prefixes = {"__", "cl_", "cles_", "CL_", "CLK_", "FP_", "FLT_", "DBL_"};
  return std::ranges::any_of(prefixes, [&](const char* start) { return name.starts_with(start); });
}

std::optional<std::string> overridden_macro(std::string_view code,
                                            const std::set<std::string>& passed,
                                            const std::string& options) {
  Conditions conditions(passed, options);
  std::string file = "the source";
  std::int64_t line_offset = 0;
  for (const Directive& directive : directives(code)) {
    const Tokens words = tokens_of(directive.rest);
    const std::string name = words.empty() ? "" : words.front();
    if (directive.keyword == "line" && directive.rest.ends_with('"')) {
      line_offset = std::atoll(name.c_str()) - static_cast<std::int64_t>(directive.line) - 1;
      file = directive.rest.substr(directive.rest.find('"') + 1);
      if (!file.empty()) file.pop_back();
    } else if (directive.keyword == "define" && passed.contains(name) && conditions.is_certain()) {
      return fmt::format(
          "{0}:{1}: this #define overrides the tuned value of {2}; wrap it in "
          "#ifndef {2} ... #endif",
          file, static_cast<std::int64_t>(directive.line) + line_offset, name);
    }
    conditions.follow(directive.keyword, words);
  }
  return std::nullopt;
}

}  // namespace ocltune
