#include "ocltune/tuner/library/term.hpp"

#include "ocltune/space/space_spec.hpp"

namespace ocltune {
namespace {

/// Names and numbers stay bare, as the text ends up in messages and exported files.
std::string operand(const Term& term) {
  const std::string& text = term.text();
  return is_identifier(text) || Value::from_text(text).is_number() ? text : "(" + text + ")";
}

Term condition(const Term& left, const char* sign, const Term& right) {
  return operand(left) + " " + sign + " " + operand(right);
}

Term arithmetic(const Term& left, const char* sign, const Term& right) {
  return {condition(left, sign, right).text(), left.is_real() || right.is_real()};
}

Term call(const char* function, const Term& first, const Term& second) {
  return function + ("(" + first.text() + ", " + second.text() + ")");
}

}  // namespace

Term operator+(const Term& left, const Term& right) { return arithmetic(left, "+", right); }
Term operator-(const Term& left, const Term& right) { return arithmetic(left, "-", right); }
Term operator*(const Term& left, const Term& right) { return arithmetic(left, "*", right); }
Term operator/(const Term& left, const Term& right) {
  return arithmetic(left, left.is_real() || right.is_real() ? "/" : "//", right);
}
Term operator%(const Term& left, const Term& right) { return arithmetic(left, "%", right); }
Term operator==(const Term& left, const Term& right) { return condition(left, "==", right); }
Term operator!=(const Term& left, const Term& right) { return condition(left, "!=", right); }
Term operator<(const Term& left, const Term& right) { return condition(left, "<", right); }
Term operator<=(const Term& left, const Term& right) { return condition(left, "<=", right); }
Term operator>(const Term& left, const Term& right) { return condition(left, ">", right); }
Term operator>=(const Term& left, const Term& right) { return condition(left, ">=", right); }
Term operator&&(const Term& left, const Term& right) { return condition(left, "and", right); }
Term operator||(const Term& left, const Term& right) { return condition(left, "or", right); }
Term operator!(const Term& term) { return "not " + operand(term); }

Term round_up(const Term& value, const Term& multiple) { return call("round_up", value, multiple); }
Term ceil_div(const Term& dividend, const Term& divisor) {
  return call("ceil_div", dividend, divisor);
}

Term if_else(const Term& condition, const Term& then, const Term& otherwise) {
  return {operand(then) + " if " + operand(condition) + " else " + operand(otherwise),
          then.is_real() || otherwise.is_real()};
}

}  // namespace ocltune
