#include "ocltune/runtime/compiler_options.hpp"

#include <cctype>

namespace ocltune {
namespace {

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(' ');
  return first == text.npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

/// An item holds several options where a later word starts as an option or a hole does.
bool holds_several(const std::string& item) {
  for (std::size_t at = 0; at + 2 < item.size(); ++at) {
    if (item[at] != ' ') continue;
    const bool is_named = std::isalpha(static_cast<unsigned char>(item[at + 2])) != 0;
    if (is_named && (item[at + 1] == '-' || item[at + 1] == '{')) return true;
  }
  return false;
}

/// `before` is the previous item, which may be the flag that this one belongs to.
std::string as_one_option(const std::string& item, const std::string& before) {
  if (item.find_first_of("\"'") != item.npos || holds_several(item)) return item;
  const bool has_flag = item.starts_with('-');
  const std::string flag = has_flag ? item.substr(0, 2) : before;
  const std::string operand = trimmed(item.substr(has_flag ? flag.size() : 0));
  if ((flag != "-I" && flag != "-D") || operand.find(' ') == operand.npos) return item;
  const std::size_t value = flag == "-D" ? operand.find('=') + 1 : 0;
  return (has_flag ? flag + " " : "") + operand.substr(0, value) + '"' + operand.substr(value) +
         '"';
}

}  // namespace

std::string joined_options(const std::vector<std::string>& items) {
  std::string options;
  for (std::size_t index = 0; index < items.size(); ++index) {
    options += (options.empty() ? "" : " ") +
               as_one_option(items[index], index > 0 ? items[index - 1] : "");
  }
  return options;
}

std::string filled_options(const std::string& options, const Scope& scope) {
  std::string filled = options;
  for (std::size_t open = filled.find('{'); open != filled.npos; open = filled.find('{', open)) {
    const std::size_t close = filled.find('}', open);
    if (close == filled.npos) break;
    const auto found = scope.find(std::string_view(filled).substr(open + 1, close - open - 1));
    if (found == scope.end()) {
      ++open;
    } else if (open > 0 && filled[open - 1] == '{' && filled[close + 1] == '}') {
      filled.erase(close, 1).erase(open, 1);
    } else {
      const std::string value = found->second.text();
      filled.replace(open, close + 1 - open, value);
      open += value.size();
    }
  }
  return filled;
}

}  // namespace ocltune
