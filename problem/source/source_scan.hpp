#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

/// The text with each comment turned into spaces, so that positions and lines stay.
std::string without_comments(std::string_view source);

/// A preprocessor line.
struct Directive {
  std::size_t line = 0;
  std::size_t begin = 0;
  std::size_t end = 0;
  /// "include", "define"...
  std::string keyword;
  std::string rest;
};

/// These take text without comments.
std::vector<Directive> directives(std::string_view code);
std::vector<std::string> identifiers(std::string_view code);

/// Whether the name is of a kind that OpenCL compilers define.
bool is_predefined(std::string_view name);

/// The complaint, where the source's own #define would replace the value of one of `passed`.
std::optional<std::string> overridden_macro(std::string_view code,
                                            const std::set<std::string>& passed,
                                            const std::string& options);

}  // namespace ocltune
