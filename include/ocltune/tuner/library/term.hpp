#pragma once

#include <string>
#include <type_traits>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// An expression under construction, from handles, numbers and the operators below.
/// A string is an expression in the problem file's syntax, such as "device.local_mem_size".
class Term {
 public:
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  Term(Number number) : Term(Value(number).text(), std::is_floating_point_v<Number>) {}
  Term(const char* text) : Term(text, false) {}
  Term(std::string text, bool is_real = false) : text_(std::move(text)), is_real_(is_real) {}

  const std::string& text() const { return text_; }
  bool is_real() const { return is_real_; }

 private:
  std::string text_;
  bool is_real_;
};

Term operator+(const Term& left, const Term& right);
Term operator-(const Term& left, const Term& right);
Term operator*(const Term& left, const Term& right);
/// Rounds down, unless a side is a real number or a handle of one.
Term operator/(const Term& left, const Term& right);
Term operator%(const Term& left, const Term& right);
Term operator==(const Term& left, const Term& right);
Term operator!=(const Term& left, const Term& right);
Term operator<(const Term& left, const Term& right);
Term operator<=(const Term& left, const Term& right);
Term operator>(const Term& left, const Term& right);
Term operator>=(const Term& left, const Term& right);
Term operator&&(const Term& left, const Term& right);
Term operator||(const Term& left, const Term& right);
Term operator!(const Term& term);
Term round_up(const Term& value, const Term& multiple);
Term ceil_div(const Term& dividend, const Term& divisor);
Term if_else(const Term& condition, const Term& then, const Term& otherwise);

/// A parameter or a size. `Type` is a number type or std::string.
template <typename Type>
class Handle : public Term {
 public:
  explicit Handle(std::string name) : Term(std::move(name), std::is_floating_point_v<Type>) {}

  /// Its value in a configuration, or among sizes.
  Type in(const Scope& scope) const {
    const Value& value = scope.at(text());
    if constexpr (std::is_integral_v<Type>) {
      return static_cast<Type>(value.integer());
    } else if constexpr (std::is_floating_point_v<Type>) {
      return static_cast<Type>(value.number());
    } else {
      return value.word();
    }
  }
  /// The condition that it has this value. For words, use this and not ==.
  Term is(const Type& value) const { return *this == Term(to_literal(value)); }
  /// An element of a configuration or of sizes: `{tile.set_to(16), staged.set_to(true)}`.
  Scope::value_type set_to(const Type& value) const { return {text(), value}; }
};

}  // namespace ocltune
