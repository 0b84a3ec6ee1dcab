#include "ocltune/base/text.hpp"

namespace ocltune {

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](char c) {
    return is_name_character(c) || std::string_view("-+=.,:/@%").find(c) != std::string_view::npos;
  };
  if (!word.empty() && word[0] != '=' && std::ranges::all_of(word, is_plain)) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::string loose_name(std::string_view name) {
  std::string loose;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || byte > 127) {
      loose += static_cast<char>(std::tolower(byte));
    } else if (!loose.empty() && loose.back() != '_') {
      loose += '_';
    }
  }
  if (loose.ends_with('_')) loose.pop_back();
  return loose;
}

}  // namespace ocltune
