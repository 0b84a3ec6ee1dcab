#include "ocltune/space/language/operators.hpp"

#include <algorithm>
#include <cmath>

namespace ocltune {
namespace {

using enum Operation;
using Integer = std::int64_t;

NoResult overflow() { return NoResult("the result does not fit a 64-bit integer"); }

Integer checked(Operation operation, Integer left, Integer right) {
  Integer result = 0;
  if (operation == add        ? __builtin_add_overflow(left, right, &result)
      : operation == subtract ? __builtin_sub_overflow(left, right, &result)
                              : __builtin_mul_overflow(left, right, &result)) {
    throw overflow();
  }
  return result;
}

Integer integer_power(Integer base, Integer exponent) {
  Integer result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = checked(multiply, result, base);
    if (exponent > 1) base = checked(multiply, base, base);
  }
  return result;
}

Value real_arithmetic(Operation operation, double left, double right) {
  switch (operation) {
    case add:
      return finite(left + right);
    case subtract:
      return finite(left - right);
    case multiply:
      return finite(left * right);
    case divide:
      return finite(left / right);
    case floor_divide:
      return finite(real_floor_divide(left, right));
    case modulo:
      return real_modulo(left, right);
    default:
      return finite(std::pow(left, right));
  }
}

Value integer_arithmetic(Operation operation, Integer left, Integer right) {
  const auto real = [](Integer whole) { return static_cast<double>(whole); };
  switch (operation) {
    case divide:
      if (std::max(std::abs(real(left)), std::abs(real(right))) < 0x1p53) break;
      return static_cast<double>(static_cast<long double>(left) / right);
    case floor_divide:
      if (right == -1) return checked(subtract, 0, left);
      return left / right - (left % right != 0 && (left < 0) != (right < 0) ? 1 : 0);
    case modulo: {
      const Integer rest = right == -1 ? 0 : left % right;
      return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
    }
    case power:
      if (right < 0) break;
      return integer_power(left, right);
    default:
      return checked(operation, left, right);
  }
  return real_arithmetic(operation, real(left), real(right));
}

template <typename Sequence>
Value joined(Sequence left, const Sequence& right) {
  check_list_size(left.size() + right.size());
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

template <typename Sequence>
Value repeated(const Sequence& sequence, Integer times) {
  const auto copies = static_cast<std::size_t>(std::clamp<Integer>(times, 0, max_list_size + 1));
  check_list_size(sequence.size() * copies);
  Sequence result;
  while (result.size() < sequence.size() * copies) {
    result.insert(result.end(), sequence.begin(), sequence.end());
  }
  return result;
}

Value arithmetic(Operation operation, const Value& left, const Value& right) {
  if (operation == add && left.is_list()) return joined(left.list(), right.list());
  if (operation == add && left.is_word()) return joined(left.word(), right.word());
  if (operation == multiply) {
    if (left.is_list()) return repeated(left.list(), strict_integer(right));
    if (left.is_word()) return repeated(left.word(), strict_integer(right));
    if (!right.is_number()) return arithmetic(multiply, right, left);
  }
  const double left_number = left.number();
  const double right_number = right.number();
  if (right_number == 0 &&
      (operation == divide || operation == floor_divide || operation == modulo)) {
    throw NoResult("division by zero");
  }
  return left.is_integer() && right.is_integer()
             ? integer_arithmetic(operation, left.integer(), right.integer())
             : real_arithmetic(operation, left_number, right_number);
}

Integer shifted(Operation operation, Integer whole, Integer bits) {
  if (bits < 0) throw NoResult("a shift by a negative count");
  if (operation == shift_right) return whole >> std::min<Integer>(bits, 63);
  if (whole == 0) return 0;
  if (bits > 63 || (whole << bits) >> bits != whole) throw overflow();
  return whole << bits;
}

/// Unlike Value's own order, this refuses to compare different kinds.
bool is_less(const Value& left, const Value& right) {
  if (left.is_list() && right.is_list()) {
    const auto [ours, theirs] = std::ranges::mismatch(left.list(), right.list());
    return theirs != right.list().end() && (ours == left.list().end() || is_less(*ours, *theirs));
  }
  if ((left.is_number() && right.is_number()) || (left.is_word() && right.is_word())) {
    return left < right;
  }
  throw Error("cannot order " + in_quotes(left.text()) + " and " + in_quotes(right.text()) +
              ", which are of different kinds");
}

bool is_in(const Value& item, const Value& whole) {
  if (whole.is_word()) return whole.word().find(item.word()) != std::string::npos;
  return std::ranges::find(whole.list(), item) != whole.list().end();
}

Value item_at(const Value& whole, Integer index) {
  const Integer size = whole.is_word() ? std::ssize(whole.word()) : std::ssize(whole.list());
  if (index < -size || index >= size) {
    throw NoResult("index " + std::to_string(index) + " is outside " + in_quotes(whole.text()));
  }
  const auto position = static_cast<std::size_t>(index < 0 ? index + size : index);
  return whole.is_word() ? Value(whole.word().substr(position, 1)) : whole.list()[position];
}

}  // namespace

Value apply_unary(Operation operation, const Value& operand) {
  if (operation == logical_not) return !operand.truth();
  if (operation == invert) return ~strict_integer(operand);
  if (!operand.is_integer()) return operation == negate ? -operand.number() : operand.number();
  return operation == negate ? checked(subtract, 0, operand.integer()) : operand.integer();
}

Value apply_binary(Operation operation, const Value& left, const Value& right) {
  switch (operation) {
    case subscript:
      return item_at(left, strict_integer(right));
    case bit_and:
      return strict_integer(left) & strict_integer(right);
    case bit_or:
      return strict_integer(left) | strict_integer(right);
    case bit_xor:
      return strict_integer(left) ^ strict_integer(right);
    case shift_left:
    case shift_right:
      return shifted(operation, strict_integer(left), strict_integer(right));
    case equal:
      return left == right;
    case not_equal:
      return left != right;
    case less:
      return is_less(left, right);
    case less_equal:
      return !is_less(right, left);
    case greater:
      return is_less(right, left);
    case greater_equal:
      return !is_less(left, right);
    case in:
      return is_in(left, right);
    case not_in:
      return !is_in(left, right);
    default:
      return arithmetic(operation, left, right);
  }
}

double real_modulo(double left, double right) {
  const double rest = std::fmod(left, right);
  if (rest == 0) return std::copysign(0.0, right);
  return (rest < 0) != (right < 0) ? rest + right : rest;
}

double real_floor_divide(double left, double right) {
  // floor(left / right) would make 1 // 0.1 ten, though 0.1 is a little more than a tenth.
  const double rest = std::fmod(left, right);
  const double quotient = (left - rest) / right - (rest != 0 && (rest < 0) != (right < 0) ? 1 : 0);
  if (quotient == 0) return std::copysign(0.0, left / right);
  const double below = std::floor(quotient);
  return quotient - below > 0.5 ? below + 1 : below;
}

double finite(double real) {
  if (!std::isfinite(real)) throw NoResult("the result is not a finite real number");
  return real;
}

std::int64_t strict_integer(const Value& value) {
  if (value.is_number() && !value.is_integer()) {
    throw Error("expected an integer, but got " + value.text() + "; use // or int()");
  }
  return value.integer();
}

void check_list_size(std::size_t size) {
  if (size > max_list_size) {
    throw Error("a list or word would pass the limit of " + std::to_string(max_list_size) +
                " items");
  }
}

}  // namespace ocltune
