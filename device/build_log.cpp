#include "ocltune/device/build_log.hpp"

#include <algorithm>
#include <charconv>

namespace ocltune {
namespace {

constexpr std::string_view anonymous = "<kernel>";
constexpr std::string_view directive = "#line ";

std::string place_of(std::size_t inlined_line, std::string_view source) {
  std::string_view file = anonymous;
  std::size_t number = 1;
  for (; inlined_line > 1 && !source.empty(); --inlined_line) {
    const std::string_view line = source.substr(0, source.find('\n'));
    source.remove_prefix(std::min(source.size(), line.size() + 1));
    ++number;
    if (!line.starts_with(directive)) continue;
    std::from_chars(line.data() + directive.size(), line.data() + line.size(), number);
    if (const std::size_t quote = line.find('"'); quote < line.rfind('"')) {
      file = line.substr(quote + 1, line.rfind('"') - quote - 1);
    }
  }
  return std::string(file) + ":" + std::to_string(number);
}

}  // namespace

std::string with_users_lines(std::string log, std::string_view source) {
  const std::string mark = std::string(anonymous) + ":";
  for (std::size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at + 1)) {
    std::size_t line = 0;
    const char* end =
        std::from_chars(log.data() + at + mark.size(), log.data() + log.size(), line).ptr;
    if (line > 0) log.replace(at, end - log.data() - at, place_of(line, source));
  }
  return log;
}

}  // namespace ocltune
