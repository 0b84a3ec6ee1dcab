#include "ocltune/problem/data_file.hpp"

#include <algorithm>
#include <string>

#include "ocltune/base/npy.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::string_view separators = " \t\r\n,;";

bool is_printable(std::string_view text) {
  return std::ranges::all_of(
      text, [](char c) { return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n'; });
}

/// Raw numbers can be printable too, as the float 0.7 is "333?", but they do not spell a list.
bool is_mostly_numbers(std::string_view text) {
  if (text.find_first_of(separators) == text.npos) return false;
  std::size_t numbers = 0;
  std::size_t others = 0;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    const std::string_view word = text.substr(at, text.find_first_of(separators, at) - at);
    ++(Value::from_text(word).is_number() ? numbers : others);
    at += word.size();
  }
  return numbers > others;
}

bool is_text(std::string_view bytes, Scalar scalar) {
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  if (bytes.starts_with("\xFF\xFE")) {
    // PowerShell saves text as UTF-16.
    std::string narrow(bytes.substr(2, 64));
    const std::size_t characters = narrow.size() / 2;
    return std::erase(narrow, '\0') == characters && is_printable(narrow) &&
           is_mostly_numbers(narrow);
  }
  if (!is_printable(bytes)) return false;
  const std::string_view start = bytes.substr(0, std::size_t{64} * 1024);
  if (is_mostly_numbers(start)) return true;
  // Kernels that search prose or sequences take them as bytes.
  const auto lines = static_cast<std::size_t>(std::ranges::count(start, '\n'));
  return size_of(scalar) > 1 && start.size() >= 16 && lines > 0 && lines < start.size() / 4;
}

}  // namespace

void check_data_file(std::string_view bytes, Scalar scalar) {
  if (is_npy(bytes)) return check_npy(bytes, scalar);
  if (!is_text(bytes, scalar)) return;
  throw Error("it is text, not the raw bytes of " + std::string(scalar_name(scalar)) +
              " elements; convert it, as with numpy.save(OUT, numpy.loadtxt(IN))");
}

}  // namespace ocltune
