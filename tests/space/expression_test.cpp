#include "ocltune/space/expression.hpp"

#include <doctest/doctest.h>

#include <limits>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using Cases = std::initializer_list<std::pair<std::string, std::string>>;

Value evaluate(const std::string& text) {
  const Scope scope = {{"TILE", 16}, {"VARIANT", "tiles"}, {"device.local_mem_size", 65536}};
  return Expression(text).evaluate(scope);
}

/// Comparing text tells 2 from 2.0.
void check_results(Cases cases) {
  for (const auto& test : cases) {
    CAPTURE(test.first);
    CHECK(to_literal(evaluate(test.first)) == test.second);
  }
}

void check_errors(Cases cases) {
  for (const auto& test : cases) {
    CHECK_THROWS_WITH_AS(evaluate(test.first), doctest::Contains(test.second.c_str()), Error);
  }
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

// clang-format off
TEST_CASE("arithmetic has Python's meaning") {
  check_results({
      {"7 / 2", "3.5"}, {"8 / 2", "4.0"}, {"-7 // 2", "-4"}, {"7 // -2", "-4"}, {"-7 % 3", "2"},
      {"7 % -3", "-2"}, {"-7.5 % 2", "0.5"}, {"1 // 0.1", "9.0"}, {"-2 ** 2", "-4"},
      {"2 ** 3 ** 2", "512"}, {"2 ** -1", "0.5"}, {"2 * -3 ** 2", "-18"}, {"(-2) ** 3", "-8"},
      {"1 + 2 << 3", "24"}, {"-9 >> 1", "-5"}, {"6 & 3 | 8 ^ 1", "11"}, {"~5", "-6"},
      {"TILE & (TILE - 1) == 0", "1"}, {"0x1e+1_000", "1030"}, {"1e3 + .5", "1000.5"},
      {"True + True", "2"}, {"2 ** 53 + 1 > 2.0 ** 53", "1"}, {"device.local_mem_size // 4", "16384"}});
}

TEST_CASE("logic gives its operands, and stops early") {
  check_results({
      {"0 or 'b'", "'b'"}, {"2 and 3", "3"}, {"[] and 1 / 0", "[]"}, {"1 or 1 / 0", "1"},
      {"not 1 == 2", "1"}, {"1 < 2 < 2", "0"}, {"3 > 2 > 1", "1"}, {"(3 > 2) > 1", "0"},
      {"2 < 1 < 1 / 0", "0"}, {"1 / 0 if False else 2 if True else 3", "2"},
      {"TILE not in (8, 32)", "1"}, {"VARIANT in ['masks', \"tiles\"]", "1"},
      {"'ile' in VARIANT", "1"}, {"VARIANT == 1", "0"}, {"[1, 2] < [1, 3]", "1"}});
}

TEST_CASE("lists and comprehensions") {
  check_results({
      {"[1, 2] + list(range(4, 9, 2))", "[1, 2, 4, 6, 8]"}, {"(1,)", "[1]"}, {"(1)", "1"},
      {"2 * [0, 'a']", "[0, 'a', 0, 'a']"}, {"[1, [2, 3]][-1][0]", "2"}, {"VARIANT[0] + 'o'", "'to'"},
      {"range(3, 0, -1)", "[3, 2, 1]"}, {"[2**i for i in range(5) if i != 1]", "[1, 4, 8, 16]"},
      {"[10 * i + j for i in range(3) for j in range(i)]", "[10, 20, 21]"},
      {"[TILE for TILE in range(TILE) if TILE < 2] + [TILE]", "[0, 1, 16]"},
      {"[[i for i in range(i)] for i in (1, 2)]", "[[0], [0, 1]]"},
      {"sum(i * i for i in range(4))", "14"}});
}

TEST_CASE("functions") {
  check_results({
      {"[min(3, 1.5), max([1, 7, 2]), abs(-3), len('abc')]", "[1.5, 7, 3, 3]"},
      {"[int(-2.7), int('12'), float(2), ceil(2.1), floor(-2.1)]", "[-2, 12, 2.0, 3, -3]"},
      {"[round(2.5), round(3.5), round(2.675, 2)]", "[2, 4, 2.67]"},
      {"[log2(8), sqrt(16), exp(0), log(1), log(4, 2), pow(2, 5)]", "[3.0, 4.0, 1.0, 0.0, 2.0, 32]"},
      {"[any([0, 2]), all([1, 0]), all([])]", "[1, 0, 1]"},
      {"[round_up(17, 8), round_up(16, 8), ceil_div(17, 8), ceil_div(-17, 8)]", "[24, 16, 3, -2]"}});
}

TEST_CASE("a mistake is named, with its place and its mend") {
  check_errors({
      {"TILE +", "in 'TILE +': at position 7: expected a value, but found the end"},
      {"TILE > 1 && TILE < 9", "write 'and'"}, {"TILE = 1", "write '=='"}, {"(1", "expected ')'"},
      {"'abc", "never closed"}, {"1.5f", "'1.5f' is not a number"}, {"010", "leading zero"},
      {"TILE \u2264 4", "not plain ASCII"}, {"1 or TLIE", "did you mean 'TILE'?"},
      {"local_mem_size", "did you mean 'device.local_mem_size'?"},
      {"roundup(1, 2)", "did you mean 'round_up'?"}, {"math.ceil(1)", "without 'math.'"},
      {"abs(1, 2)", "at most 1 argument"}, {"VARIANT < 2", "different kinds"},
      {"VARIANT - 1", "expected a number"}, {"range(8 / 2)", "use // or int()"},
      {"1 % 0", "division by zero"}, {"[1][1]", "index 1"}, {"sqrt(-1)", "not a finite"}});
}

TEST_CASE("integers never wrap") {
  check_results({{"(-2) ** 63 + 1", "-9223372036854775807"}, {"(-2) ** 63 % -1", "0"},
                 {"(-1) ** (2 ** 62 + 1)", "-1"}, {"1 >> 200", "0"}});
  for (const char* text : {"2 ** 63", "1 << 63", "2 ** 62 * 2", "-(-2) ** 63", "(-2) ** 63 // -1",
                           "9223372036854775808", "int(1e19)", "sum([2 ** 62, 2 ** 62])"}) {
    check_errors({{text, "does not fit"}});
  }
}

TEST_CASE("past a limit, an expression is refused") {
  check_errors({
      {repeated("(", 5000) + "1" + repeated(")", 5000), "nested more than"},
      {repeated("-", 5000) + "1", "nested more than"}, {repeated("2**", 5000) + "1", "nested more than"},
      {repeated("1+", 5000) + "1", "operations in a row"}, {std::string(2'000'000, ' '), "longer than"},
      {"range(10 ** 15)", "limit of"}, {"[0] * 10 ** 15", "limit of"}, {"'ab' * 10 ** 15", "limit of"},
      {"[0 for i in range(99999) for j in range(99999) if 0]", "steps"},
      {"[[[0] * 99999] * 99999] * 99999", "steps"}});
}
// clang-format on

TEST_CASE("an expression lists the names that it needs") {
  CHECK(Expression("max(a, b) + sum([i * a for i in i]) + device.x").names() ==
        std::vector<std::string>{"a", "b", "i", "device.x"});
}

TEST_CASE("a constant's text parses back") {
  const Value value = Value::List{std::numeric_limits<std::int64_t>::min(),
                                  -0.1,
                                  1e300,
                                  4.0,
                                  "it's \\ \"so\"\n",
                                  Value::List{}};
  const Expression constant = Expression::constant(value);
  CHECK(constant.evaluate({}) == value);
  CHECK(evaluate(constant.text()).text() == value.text());
}

TEST_CASE("text becomes a number only if all of it is one") {
  CHECK(Value::from_text("-12").is_integer());
  CHECK(Value::from_text("+1e-3") == 0.001);
  for (const char* word : {"", "nan", "inf", "12x", "+-1"}) CHECK(Value::from_text(word) == word);
}

}  // namespace
}  // namespace ocltune
