#include "ocltune/tuner/problem/source_scan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r")));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::size_t literal_end(std::string_view source, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < source.size() && source[at] != source[quote] && source[at] != '\n') {
    at += source[at] == '\\' ? 2 : 1;
  }
  return at;
}

std::size_t closing(std::string_view code, std::size_t open, char close) {
  int depth = 0;
  for (std::size_t at = open; at < code.size(); ++at) {
    if (code[at] == code[open]) ++depth;
    if (code[at] == close && --depth == 0) return at;
  }
  return nowhere;
}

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

std::string_view function_text(std::string_view code, std::string_view name) {
  for (std::size_t at = code.find(name); at != nowhere; at = code.find(name, at + 1)) {
    const std::size_t open = code.find_first_not_of(" \t\r\n", at + name.size());
    if (open == nowhere || code[open] != '(' || (at > 0 && is_name_character(code[at - 1])))
      continue;
    const std::size_t body = code.find_first_of("{;", closing(code, open, ')'));
    if (body != nowhere && code[body] == '{') return code.substr(at, closing(code, body, '}') - at);
  }
  return {};
}

void refuse_overridden_macros(std::string_view code, const std::set<std::string>& passed,
                              const std::string& options) {
  std::set<std::string> defined = passed;
  // For each open #if: whether its branch is certain to be compiled, as an include guard's is.
  std::vector<bool> certain;
  std::string file = "the source";
  std::int64_t line_offset = 0;
  for (const Directive& directive : directives(code)) {
    const std::vector<std::string> words = identifiers(directive.rest);
    const std::string name = words.empty() ? "" : words.front();
    const std::string& keyword = directive.keyword;
    if (keyword.starts_with("if")) {
      const bool maybe_given = defined.contains(name) || options.find(name) != nowhere ||
                               name.starts_with("__") || name.starts_with("cl_") ||
                               passed.contains(name.substr(0, name.rfind('_')));
      certain.push_back(keyword == "ifndef" && !maybe_given);
    } else if (keyword.starts_with("el") && !certain.empty()) {
      certain.back() = false;
    } else if (keyword == "endif" && !certain.empty()) {
      certain.pop_back();
    } else if (keyword == "line" && directive.rest.ends_with('"')) {
      line_offset = std::atoll(name.c_str()) - static_cast<std::int64_t>(directive.line) - 1;
      file = directive.rest.substr(directive.rest.find('"') + 1);
      file.pop_back();
    } else if (keyword == "define") {
      if (passed.contains(name) && std::ranges::count(certain, false) == 0) {
        throw Error(
            fmt::format("{0}:{1}: this #define overrides the tuned value of {2}; wrap it in "
                        "#ifndef {2} ... #endif",
                        file, static_cast<std::int64_t>(directive.line) + line_offset, name));
      }
      defined.insert(name);
    }
  }
}

}  // namespace ocltune
