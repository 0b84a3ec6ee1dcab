#include "ocltune/space/assignments.hpp"

#include <doctest/doctest.h>

#include "ocltune/space/error.hpp"
#include "ocltune/space/expression.hpp"

using namespace ocltune;

namespace {

Scope read(std::string_view text, char separator) {
  Scope scope;
  for (const Assignment& one : read_assignments(text, separator)) scope[one.name] = one.value;
  return scope;
}

}  // namespace

TEST_CASE("any word reads back from a configuration's text") {
  for (const char* word : {"", " ", "a B=2", "-Wl,-O1", "it's", "'a'", "\\", "a\\ b\n\t\r", "1.10",
                           "7", "=", "\"", "µ"}) {
    const Scope scope{{"A", word}, {"B", 1.5}, {"C", word}};
    CHECK_MESSAGE(read(to_text(scope), ' ') == scope, to_text(scope));
  }
  CHECK(to_text({{"A", "-x=a/b"}, {"B", 2}, {"C", ""}}) == "A=-x=a/b B=2 C=''");
}

TEST_CASE("a comma separates assignments only before a name") {
  CHECK(read("F=-Wl,-O1,G=,H='a,b=1',I=2", ',') ==
        Scope{{"F", "-Wl,-O1"}, {"G", ""}, {"H", "a,b=1"}, {"I", 2}});
  CHECK_THROWS_WITH_AS(read("F", ','), "write NAME=VALUE", Error);
  CHECK_THROWS_AS(read("F='a", ','), Error);
}

TEST_CASE("a comprehension picks the divisors of 2^20 from a range") {
  const Value divisors =
      Expression("[d for d in range(1, n + 1) if n % d == 0]").evaluate({{"n", 1 << 20}});
  CHECK(divisors == Expression("[2 ** i for i in range(21)]").evaluate({}));
  CHECK_THROWS_WITH(Expression("[d for d in range(2 ** 20)]").evaluate({}),
                    doctest::Contains("limit of 100000"));
}
