// Any text must give a value or an Error, and a space must agree with plain evaluation.

#include <cstdint>
#include <cstdlib>

#include "ocltune/space/error.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {
namespace {

void require(bool condition) {
  if (!condition) std::abort();
}

void compare_with_space(const Expression& constraint) {
  const SpaceSpec spec{
      {{"A", Expression("[-3, 0, 2**52]")}, {"B", Expression("[0.5, 2]")}}, {}, {constraint}};
  const Space space(spec, {{"V", "tiles"}, {"device.x", 64}});
  for (Level a = 0; a < 3; ++a) {
    for (Level b = 0; b < 2; ++b) {
      const bool is_listed = space.contains({a, b});
      try {
        require(is_listed !=
                broken_constraint(spec, {{"V", "tiles"}, {"device.x", 64}}, space.config({a, b}))
                    .has_value());
      } catch (const Error&) {
        require(!is_listed);
      }
    }
  }
}

void examine(std::string_view text) {
  try {
    const Expression expression(text);
    const Value value =
        expression.evaluate({{"A", -3}, {"B", 2}, {"V", "tiles"}, {"device.x", 64}});
    require(Expression(Expression::constant(value).text()).evaluate({}) == value);
    if (!expression.names().empty()) compare_with_space(expression);
  } catch (const Error& error) {
    require(*error.what() != '\0');
  }
}

}  // namespace
}  // namespace ocltune

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  ocltune::examine({reinterpret_cast<const char*>(data), size});
  return 0;
}
