#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace ocltune {

/// What an expression gives: a whole number, a real number, a word or a list. Truth is 1 or 0.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;
  template <std::integral Whole>
  Value(Whole whole) : data_(static_cast<std::int64_t>(whole)) {}
  Value(double real) : data_(real) {}
  Value(std::string word) : data_(std::move(word)) {}
  Value(const char* word) : data_(std::string(word)) {}
  Value(List list) : data_(std::make_shared<const List>(std::move(list))) {}

  bool is_integer() const { return std::holds_alternative<std::int64_t>(data_); }
  bool is_number() const { return is_integer() || std::holds_alternative<double>(data_); }
  bool is_word() const { return std::holds_alternative<std::string>(data_); }
  bool is_list() const { return std::holds_alternative<SharedList>(data_); }

  /// These throw Error for a value of another kind. A real number such as 4.0 is an integer too.
  std::int64_t integer() const;
  double number() const;
  const std::string& word() const;
  const List& list() const;
  bool truth() const;

  /// Words are bare; real numbers take their shortest exact form, and keep a point or exponent.
  std::string text() const;
  /// The reverse of text() for numbers; anything else is a word.
  static Value from_text(std::string_view text);

  /// Numbers compare by value, so 2 == 2.0. Numbers order before words, and words before lists.
  friend bool operator==(const Value& left, const Value& right);
  friend bool operator<(const Value& left, const Value& right);

 private:
  using SharedList = std::shared_ptr<const List>;
  std::variant<std::int64_t, double, std::string, SharedList> data_;
};

/// As it is written in an expression: like text(), but with words in quotes.
std::string to_literal(const Value& value);

/// Named values. A device's properties have names such as "device.local_mem_size".
using Scope = std::map<std::string, Value, std::less<>>;

/// A value for each parameter. It serves as a Scope, but sizes or metrics do not pass for one.
struct Config : Scope {
  using Scope::Scope;
  Config() = default;
  explicit Config(Scope values) : Scope(std::move(values)) {}
};

/// "FLAGS='-O2 -g' ROWS=2". A word is in quotes only where it would not read back without them.
std::string to_text(const Scope& scope);

std::vector<std::string> names_of(const Scope& scope);

}  // namespace ocltune
