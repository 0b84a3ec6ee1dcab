#include "ocltune/space/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

Error wrong_kind(std::string_view wanted, const Value& value) {
  const char* kind = value.is_word() ? "the word " : value.is_list() ? "the list " : "";
  const std::string shown = value.is_number() ? value.text() : in_quotes(value.text());
  return Error("expected " + std::string(wanted) + ", but got " + kind + shown);
}

/// Holds every 64-bit integer, which a double does not.
long double exact_number(const Value& value) {
  return value.is_integer() ? static_cast<long double>(value.integer()) : value.number();
}

template <typename Number>
bool parse_whole_text(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

/// Bare, it would read back as a number, or as more or less than it is.
bool needs_quotes(const Value& value) {
  if (!value.is_word()) return false;
  const std::string& word = value.word();
  return word.empty() || word.find_first_of(" \t\r\n,'") != std::string::npos ||
         Value::from_text(word).is_number();
}

}  // namespace

std::int64_t Value::integer() const {
  if (is_integer()) return std::get<std::int64_t>(data_);
  const auto* real = std::get_if<double>(&data_);
  if (real == nullptr || *real != std::trunc(*real) || !(*real >= -0x1p63 && *real < 0x1p63)) {
    throw wrong_kind("a whole number", *this);
  }
  return static_cast<std::int64_t>(*real);
}

double Value::number() const {
  if (is_integer()) return static_cast<double>(std::get<std::int64_t>(data_));
  if (!is_number()) throw wrong_kind("a number", *this);
  return std::get<double>(data_);
}

const std::string& Value::word() const {
  if (!is_word()) throw wrong_kind("a word", *this);
  return std::get<std::string>(data_);
}

const Value::List& Value::list() const {
  if (!is_list()) throw wrong_kind("a list", *this);
  return *std::get<SharedList>(data_);
}

bool Value::truth() const {
  if (is_number()) return number() != 0;
  return is_word() ? !word().empty() : !list().empty();
}

std::string Value::text() const {
  if (is_integer()) return std::to_string(integer());
  if (is_word()) return word();
  if (is_list()) {
    std::string items;
    for (const Value& item : list()) items += (items.empty() ? "" : ", ") + to_literal(item);
    return "[" + items + "]";
  }
  std::array<char, 32> digits{};
  const std::string real(digits.data(),
                         std::to_chars(digits.data(), digits.data() + digits.size(), number()).ptr);
  return real.find_first_of(".en") == std::string::npos ? real + ".0" : real;
}

Value Value::from_text(std::string_view text) {
  const std::string_view digits =
      text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  if (std::int64_t whole = 0; parse_whole_text(digits, whole)) return whole;
  if (double real = 0; parse_whole_text(digits, real) && std::isfinite(real)) return real;
  return std::string(text);
}

bool operator==(const Value& left, const Value& right) {
  if (left.is_integer() && right.is_integer()) return left.integer() == right.integer();
  if (left.is_number()) return right.is_number() && exact_number(left) == exact_number(right);
  if (left.is_word()) return right.is_word() && left.word() == right.word();
  return right.is_list() && left.list() == right.list();
}

bool operator<(const Value& left, const Value& right) {
  if (left.is_integer() && right.is_integer()) return left.integer() < right.integer();
  if (left.is_number() && right.is_number()) return exact_number(left) < exact_number(right);
  if (left.data_.index() != right.data_.index()) return left.data_.index() < right.data_.index();
  if (left.is_word()) return left.word() < right.word();
  return std::lexicographical_compare(left.list().begin(), left.list().end(), right.list().begin(),
                                      right.list().end());
}

std::string to_literal(const Value& value) {
  // Its digits alone would not fit.
  if (value.is_integer() && value.integer() == std::numeric_limits<std::int64_t>::min()) {
    return "(-9223372036854775807 - 1)";
  }
  if (!value.is_word()) return value.text();
  std::string literal = "'";
  for (const char letter : value.word()) {
    if (letter == '\'' || letter == '\\' || letter == '\n') literal += '\\';
    literal += letter == '\n' ? 'n' : letter;
  }
  return literal + "'";
}

std::string to_text(const Scope& scope) {
  std::string text;
  for (const auto& [name, value] : scope) {
    text += (text.empty() ? "" : " ") + name + "=" +
            (needs_quotes(value) ? to_literal(value) : value.text());
  }
  return text;
}

std::vector<std::string> names_of(const Scope& scope) {
  std::vector<std::string> names;
  names.reserve(scope.size());
  for (const auto& entry : scope) names.push_back(entry.first);
  return names;
}

}  // namespace ocltune
