#include "ocltune/base/command_template.hpp"

#include <algorithm>
#include <cctype>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

bool is_name(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_name_character);
}

std::string fill_argument(const std::string& argument, const Scope& values, bool is_strict) {
  std::string filled;
  for (std::size_t at = 0; at < argument.size(); ++at) {
    const std::size_t close = argument[at] == '{' ? argument.find('}', at) : std::string::npos;
    const std::string name =
        close == std::string::npos ? "" : argument.substr(at + 1, close - at - 1);
    if (name.starts_with('{') && is_name(name.substr(1)) && argument.compare(close, 2, "}}") == 0) {
      filled += name + "}";
      at = close + 1;
    } else if (const auto found = values.find(name); found != values.end()) {
      filled += found->second.text();
      at = close;
    } else {
      const bool in_script =
          filled.ends_with('$') ||
          (!is_strict && argument.find(' ') != std::string::npos &&
           std::ranges::any_of(name, [](unsigned char c) { return std::islower(c) != 0; }));
      if (is_name(name) && !in_script) throw unknown_name("name", name, names_of(values));
      filled += argument[at];
    }
  }
  return filled;
}

}  // namespace

std::vector<std::string> fill_holes(const std::vector<std::string>& command, const Scope& values,
                                    bool is_strict) {
  std::vector<std::string> filled;
  filled.reserve(command.size());
  for (const std::string& argument : command) {
    filled.push_back(fill_argument(argument, values, is_strict));
  }
  return filled;
}

}  // namespace ocltune
