#pragma once

#include <cstddef>

#include "ocltune/space/error.hpp"
#include "ocltune/space/language/syntax_tree.hpp"

namespace ocltune {

/// Items in a list, or letters in a word.
constexpr std::size_t max_list_size = 100'000;

/// The expression is sound, but has no result for these values: a division by zero, an overflow.
class NoResult : public Error {
 public:
  using Error::Error;
};

/// These have Python's meaning, but throw NoResult past 64-bit integers and finite real numbers.
Value apply_unary(Operation operation, const Value& operand);
Value apply_binary(Operation operation, const Value& left, const Value& right);

/// The divisor must not be zero.
double real_floor_divide(double left, double right);
double real_modulo(double left, double right);

/// Throws NoResult unless it is finite.
double finite(double real);
/// Refuses a real number, even 4.0, where Python does.
std::int64_t strict_integer(const Value& value);
void check_list_size(std::size_t size);

}  // namespace ocltune
