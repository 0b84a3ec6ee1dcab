#include "ocltune/problem/source/include_guards.hpp"

#include <algorithm>

#include "ocltune/base/text.hpp"

namespace ocltune {
namespace {

std::string macro_name(const Directive& directive) {
  return {directive.rest.begin(), std::ranges::find_if_not(directive.rest, is_name_character)};
}

/// NAME, of "#ifndef NAME" or "#if !defined(NAME)".
std::string tested_name(const Directive& directive) {
  if (directive.keyword == "ifndef") return macro_name(directive);
  const std::vector<std::string> names = identifiers(directive.rest);
  const bool fits = directive.keyword == "if" && directive.rest.starts_with('!') &&
                    names.size() == 2 && names[0] == "defined";
  return fits ? names[1] : "";
}

}  // namespace

std::string include_guard(std::string_view code, const std::vector<Directive>& found) {
  if (found.size() < 3 || !trimmed(code.substr(0, found.front().begin)).empty() ||
      !trimmed(code.substr(found.back().end)).empty()) {
    return "";
  }
  const std::string name = tested_name(found.front());
  bool is_defined = false;
  int depth = 1;
  for (auto directive = found.begin() + 1; directive + 1 != found.end(); ++directive) {
    const std::string& keyword = directive->keyword;
    if (depth == 1 && (keyword == "endif" || keyword.starts_with("el"))) return "";
    if (depth == 1 && keyword == "define" && macro_name(*directive) == name) is_defined = true;
    depth += keyword.starts_with("if") ? 1 : keyword == "endif" ? -1 : 0;
  }
  return is_defined && found.back().keyword == "endif" ? name : "";
}

bool SeenHeaders::contains(const std::filesystem::path& file) const {
  return std::ranges::any_of(branches_, [&](const auto& seen) { return seen.contains(file); });
}

void SeenHeaders::add(const std::filesystem::path& file, const std::string& guard) {
  branches_.back().emplace(file, guard);
}

bool SeenHeaders::is_own_guard(const std::filesystem::path& file, const std::string& guard) const {
  const auto definer = definers_.find(guard);
  return options_.find(guard) == std::string::npos &&
         (definer == definers_.end() || definer->second == file);
}

void SeenHeaders::follow(const std::filesystem::path& file, const Directive& directive) {
  const std::string& keyword = directive.keyword;
  if (keyword.starts_with("if")) {
    branches_.emplace_back();
  } else if (keyword.starts_with("el") && branches_.size() > 1) {
    branches_.back().clear();
  } else if (keyword == "endif" && branches_.size() > 1) {
    branches_.pop_back();
  } else if (keyword == "define") {
    std::filesystem::path& definer = definers_.emplace(macro_name(directive), file).first->second;
    if (definer != file) definer.clear();
  } else if (keyword == "undef") {
    const std::string name = macro_name(directive);
    for (auto& seen : branches_) {
      std::erase_if(seen, [&](const auto& header) { return header.second == name; });
    }
  }
}

}  // namespace ocltune
