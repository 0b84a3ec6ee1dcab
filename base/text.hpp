#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace ocltune {

/// Without the blanks and line ends around it.
inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Whether it may stand in a name in C.
inline bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

/// As one word for a POSIX shell. A word that needs no quotes gets none.
std::string shell_quoted(std::string_view word);

/// What is left of a name without its letter case and punctuation: "Time (ms)" gives "time_ms".
std::string loose_name(std::string_view name);

}  // namespace ocltune
