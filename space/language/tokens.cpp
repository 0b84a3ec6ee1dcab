#include "ocltune/space/language/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace ocltune {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords = {"and"sv, "or"sv, "not"sv, "in"sv, "if"sv, "else"sv, "for"sv};
constexpr std::array long_symbols = {"**"sv, "//"sv, "<<"sv, ">>"sv, "<="sv,
                                     ">="sv, "=="sv, "!="sv, "&&"sv, "||"sv};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool starts_name(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

char letter_at(std::string_view text, std::size_t offset) {
  return offset < text.size() ? text[offset] : '\0';
}

Token read_name(std::string_view text, std::size_t start) {
  std::size_t end = start;
  while (starts_name(letter_at(text, end)) || is_digit(letter_at(text, end)) ||
         (letter_at(text, end) == '.' && starts_name(letter_at(text, end + 1)))) {
    ++end;
  }
  const std::string_view name = text.substr(start, end - start);
  if (name == "True" || name == "False") return {Token::Kind::literal, name, start, name == "True"};
  const bool keyword = std::ranges::find(keywords, name) != keywords.end();
  return {keyword ? Token::Kind::symbol : Token::Kind::name, name, start};
}

Value number_value(std::string_view written, std::size_t offset) {
  std::string digits(written);
  std::erase(digits, '_');
  const std::size_t prefix = digits[0] == '0' ? "xXoObB"sv.find(letter_at(digits, 1)) : digits.npos;
  const int base = prefix == digits.npos ? 10 : std::array{16, 8, 2}.at(prefix / 2);
  const char* end = digits.data() + digits.size();
  std::int64_t whole = 0;
  const auto parsed = std::from_chars(digits.data() + (base == 10 ? 0 : 2), end, whole, base);
  if (parsed.ptr == end) {
    if (parsed.ec != std::errc()) {
      throw syntax_error(offset, in_quotes(written) + " does not fit a 64-bit integer");
    }
    if (base == 10 && digits[0] == '0' && whole != 0) {
      throw syntax_error(offset, "write " + in_quotes(written) + " without the leading zero");
    }
    return whole;
  }
  Value real = Value::from_text(digits);
  if (!real.is_number()) throw syntax_error(offset, in_quotes(written) + " is not a number");
  return real;
}

Token read_number(std::string_view text, std::size_t start) {
  const bool hexadecimal = (letter_at(text, start + 1) | ' ') == 'x';
  std::size_t end = start + 1;
  for (; end < text.size(); ++end) {
    const char letter = text[end];
    const bool exponent_sign =
        (letter == '+' || letter == '-') && (text[end - 1] | ' ') == 'e' && !hexadecimal;
    if (!is_digit(letter) && !starts_name(letter) && letter != '.' && !exponent_sign) break;
  }
  const std::string_view written = text.substr(start, end - start);
  return {Token::Kind::literal, written, start, number_value(written, start)};
}

Token read_word(std::string_view text, std::size_t start) {
  std::string word;
  for (std::size_t end = start + 1; end < text.size(); ++end) {
    if (text[end] == text[start]) {
      return {Token::Kind::literal, text.substr(start, end + 1 - start), start, std::move(word)};
    }
    if (text[end] != '\\') {
      word += text[end];
      continue;
    }
    const std::size_t escape = "\\'\"nt"sv.find(letter_at(text, ++end));
    if (escape == text.npos) throw syntax_error(end - 1, "write a backslash as \\\\");
    word += "\\'\"\n\t"[escape];
  }
  throw syntax_error(start, "this quote is never closed");
}

}  // namespace

Token read_token(std::string_view text, std::size_t offset) {
  const std::size_t start = text.find_first_not_of(" \t\r\n", offset);
  if (start == text.npos) return {Token::Kind::end, {}, text.size()};
  const char first = text[start];
  if (starts_name(first)) return read_name(text, start);
  if (is_digit(first) || (first == '.' && is_digit(letter_at(text, start + 1)))) {
    return read_number(text, start);
  }
  if (first == '\'' || first == '"') return read_word(text, start);
  if (first < ' ' || first > '~') {
    throw syntax_error(start, "this character is not plain ASCII; type it again");
  }
  const bool is_long = std::ranges::find(long_symbols, text.substr(start, 2)) != long_symbols.end();
  return {Token::Kind::symbol, text.substr(start, is_long ? 2 : 1), start};
}

Error syntax_error(std::size_t offset, const std::string& cause) {
  return Error("at position " + std::to_string(offset + 1) + ": " + cause);
}

}  // namespace ocltune
