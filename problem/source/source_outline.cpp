#include "ocltune/problem/source/source_outline.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

bool is_digit(unsigned char c) { return std::isdigit(c) != 0; }

std::size_t token_length(std::string_view text) {
  if (is_name_character(text[0])) {
    const auto goes_on = [&](char c) {
      return is_name_character(c) || (c == '.' && is_digit(text[0]));
    };
    return std::ranges::find_if_not(text, goes_on) - text.begin();
  }
  if (text[0] == '"' || text[0] == '\'') {
    std::size_t end = 1;
    while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
  }
  for (const std::string_view joined :
       {"<<=", ">>=", "<<", ">>", "++", "--", "&&", "||", "->", "##"}) {
    if (text.starts_with(joined)) return joined.size();
  }
  const bool may_take_equals = std::string_view("+-*/%&|^<>=!").find(text[0]) != std::string::npos;
  return may_take_equals && text.substr(1).starts_with('=') ? 2 : 1;
}

int depth_change(const std::string& token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

class Outliner {
 public:
  void add_line(const Tokens& line) {
    if (line.size() > 1 && line[0] == "#") return add_directive({line.begin() + 1, line.end()});
    for (const std::string& token : line) add_token(token);
  }

  std::vector<Definition> finish() {
    if (!current_.tokens.empty()) found_.push_back(std::move(current_));
    return std::move(found_);
  }

 private:
  void add_directive(const Tokens& words) {
    const std::string& keyword = words[0];
    if (keyword == "define" && words.size() > 1) {
      found_.push_back(
          {Definition::Kind::macro, words[1], {words.begin() + 2, words.end()}, open_});
    } else if (keyword == "endif" && !levels_.empty()) {
      open_.resize(levels_.back());
      levels_.pop_back();
    } else if (keyword.starts_with("if") || keyword.starts_with("el") || keyword == "pragma") {
      if (keyword.starts_with("if")) levels_.push_back(open_.size());
      if (keyword != "pragma") open_.push_back(words);
      if (!current_.tokens.empty()) current_.conditions.push_back(words);
    }
  }

  void add_token(const std::string& token) {
    if (current_.tokens.empty()) current_.conditions = open_;
    if (depth_ == 0 && token == "{" && !current_.tokens.empty() && current_.tokens.back() == ")" &&
        current_.tokens.front() != "typedef" && current_.tokens.front() != "struct") {
      current_.kind = Definition::Kind::function;
    }
    if (depth_ == 0 && is_name_token(token) && token != "__attribute__") current_.name = token;
    current_.tokens.push_back(token);
    depth_ = std::max(0, depth_ + depth_change(token));
    const bool is_function = current_.kind == Definition::Kind::function;
    if (depth_ > 0 || token != (is_function ? "}" : ";")) return;
    // An enum defines more names than its own.
    const std::string& first = current_.tokens.front();
    const bool is_type = (first == "typedef" || first == "struct") && !is_function &&
                         std::ranges::count(current_.tokens, "enum") == 0;
    if (is_type) current_.kind = Definition::Kind::type;
    if (!is_type && !is_function) current_.name.clear();
    found_.push_back(std::exchange(current_, {}));
  }

  std::vector<Definition> found_;
  Definition current_;
  int depth_ = 0;
  std::vector<Tokens> open_;
  /// Where each open #if, with its further branches, begins in `open_`.
  std::vector<std::size_t> levels_;
};

}  // namespace

Tokens tokens_of(std::string_view code) {
  Tokens tokens;
  while (true) {
    code.remove_prefix(std::min(code.size(), code.find_first_not_of(" \t\r\n\f\v\\")));
    if (code.empty()) return tokens;
    tokens.emplace_back(code.substr(0, token_length(code)));
    code.remove_prefix(tokens.back().size());
  }
}

bool is_name_token(const std::string& token) {
  return !token.empty() && is_name_character(token[0]) && !is_digit(token[0]);
}

std::optional<ElementType> find_element_type(const std::string& token) {
  try {
    return parse_element_type(token);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::size_t closing_bracket(TokenSpan tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    depth += depth_change(tokens[at]);
    if (depth == 0) return at;
  }
  return tokens.size();
}

std::vector<Definition> outline(std::string_view code) {
  Outliner outliner;
  for (std::size_t begin = 0, end = 0; begin < code.size(); begin = end + 1) {
    end = code.find('\n', begin);
    while (end != std::string::npos && end > begin && code[end - 1] == '\\') {
      end = code.find('\n', end + 1);
    }
    end = std::min(end, code.size());
    outliner.add_line(tokens_of(code.substr(begin, end - begin)));
  }
  return outliner.finish();
}

std::vector<const Definition*> reachable_from(const std::vector<Definition>& all,
                                              const std::string& name) {
  std::map<std::string, std::vector<const Definition*>> unvisited;
  for (const Definition& definition : all) unvisited[definition.name].push_back(&definition);
  std::vector<const Definition*> reached;
  const auto reach = [&](const std::string& word) {
    if (auto entry = unvisited.extract(word)) {
      reached.insert(reached.end(), entry.mapped().begin(), entry.mapped().end());
    }
  };
  reach(name);
  if (!reached.empty()) reach("");
  std::size_t visited = 0;
  while (visited < reached.size()) {
    const Definition& definition = *reached[visited++];
    std::ranges::for_each(definition.tokens, reach);
    for (const Tokens& condition : definition.conditions) std::ranges::for_each(condition, reach);
  }
  return reached;
}

}  // namespace ocltune
