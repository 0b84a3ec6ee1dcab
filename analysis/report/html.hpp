#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <type_traits>

namespace ocltune::report {

/// Markup. Any other string is text, and is escaped on its way into one of these.
struct Html {
  std::string markup;

  bool empty() const { return markup.empty(); }
  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

/// With U+FFFD for bytes that are not UTF-8, and for control characters but line feeds and tabs.
std::string readable(std::string_view text);
/// At most that many letters, ending in an ellipsis where some were cut.
std::string clipped(std::string_view text, std::size_t most_letters);
std::size_t letter_count(std::string_view text);
/// "12,345"
std::string count_text(std::size_t count);

/// Safe in an element and in a quoted attribute.
std::string escaped(std::string_view text);
inline std::string_view escaped(const Html& part) { return part.markup; }
template <typename Number>
  requires std::is_arithmetic_v<Number>
Number escaped(Number number) {
  return number;
}

/// Fills the {} in `pattern`.
template <typename... Parts>
Html html(fmt::format_string<decltype(escaped(std::declval<const Parts&>()))...> pattern,
          const Parts&... parts) {
  return {fmt::format(pattern, escaped(parts)...)};
}

/// A titled panel. `caption` says how to read it.
Html card(std::string_view id, std::string_view title, std::string_view caption, const Html& body);
/// A line that the page offers to copy.
Html copyable(std::string_view line);

}  // namespace ocltune::report
