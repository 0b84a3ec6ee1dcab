#include "ocltune/store/formats/written_number.hpp"

#include <array>
#include <string>
#include <utility>

namespace ocltune {
namespace {

using Respelling = std::pair<std::string_view, std::string_view>;

/// Spaces that do not break, the typographic apostrophe and the typographic minus.
constexpr std::array<Respelling, 5> respellings = {
    {{"\u00A0", " "}, {"\u202F", " "}, {"\u2009", " "}, {"\u2019", "'"}, {"\u2212", "-"}}};

std::string in_ascii(std::string_view text) {
  std::string plain(text);
  for (const auto& [from, to] : respellings) {
    for (std::size_t at = 0; (at = plain.find(from, at)) != plain.npos;) {
      plain.replace(at, from.size(), to);
    }
  }
  plain.erase(plain.find_last_not_of(' ') + 1);
  return plain.erase(0, plain.find_first_not_of(' '));
}

/// Removes the marks from "-1,234,567". Leaves text of any other shape alone.
void ungroup(std::string& text, char group_mark) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t start = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::size_t at = text.find_first_not_of(digits, start);
  if (at == text.npos || at == start || at > start + 3 || text[start] == '0') return;
  const char mark = text[at];
  if (mark != group_mark && mark != ' ' && mark != '\'') return;
  while (at < text.size() && text[at] == mark &&
         std::min(text.find_first_not_of(digits, at + 1), text.size()) == at + 4) {
    text.erase(at, 1);
    at += 3;
  }
}

}  // namespace

std::optional<Value> written_number(std::string_view text, char decimal_mark) {
  constexpr std::size_t longest_number = 400;
  if (text.size() > longest_number) return std::nullopt;
  const char group_mark = decimal_mark == '.' ? ',' : '.';
  std::string plain = in_ascii(text);
  // "1.234e5" has no groups.
  if (plain.find_first_of("eE") == plain.npos) ungroup(plain, group_mark);
  if (plain.find(group_mark) != plain.npos) return std::nullopt;
  if (const std::size_t at = plain.find(decimal_mark); at != plain.npos) plain[at] = '.';
  Value number = Value::from_text(plain);
  if (!number.is_number()) return std::nullopt;
  return number;
}

}  // namespace ocltune
