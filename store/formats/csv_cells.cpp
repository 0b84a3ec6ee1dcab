// An apostrophe before a cell marks it as a word, as it does in a spreadsheet. The word's own
// apostrophes are then doubled, so that a cell such as 'a' is not taken for a marked one.

#include <string>

#include "ocltune/base/text.hpp"
#include "ocltune/space/space_spec.hpp"
#include "ocltune/store/formats/csv_table.hpp"
#include "ocltune/store/formats/written_number.hpp"

namespace ocltune {
namespace {

std::string doubling(char doubled, std::string_view text) {
  std::string result;
  for (const char letter : text) result.append(letter == doubled ? 2 : 1, letter);
  return result;
}

std::string quoted_if_needed(std::string_view text) {
  if (text.find_first_of(",;|\" \t\r\n") == text.npos) return std::string(text);
  return '"' + doubling('"', text) + '"';
}

std::string marked(std::string_view word) { return quoted_if_needed('\'' + doubling('\'', word)); }

bool looks_like_number(std::string_view text) {
  return written_number(text, '.') || written_number(text, ',');
}

bool looks_like_formula(std::string_view text) {
  return trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0;
}

bool needs_mark(std::string_view word) {
  return word.empty() || word.starts_with('\'') || looks_like_formula(word) ||
         looks_like_number(word);
}

}  // namespace

std::optional<std::string> marked_word(std::string_view cell) {
  if (!cell.starts_with('\'')) return std::nullopt;
  std::string word;
  for (std::size_t at = 1; at < cell.size(); ++at) {
    if (cell[at] == '\'' && cell.substr(++at, 1) != "'") return std::nullopt;
    word += cell[at];
  }
  return word;
}

bool is_plain_word(std::string_view cell) {
  const std::string loose = loose_name(cell);
  return is_option_word(cell) && loose != "nan" && loose != "na";
}

std::string csv_cell(std::string_view cell) {
  return looks_like_formula(cell) && !looks_like_number(cell) ? marked(cell)
                                                              : quoted_if_needed(cell);
}

std::string csv_value(const Value& value, bool is_marked) {
  std::string text = value.text();
  if (value.is_number()) return text;
  return is_marked || needs_mark(text) ? marked(text) : quoted_if_needed(text);
}

}  // namespace ocltune
