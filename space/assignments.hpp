#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct Assignment {
  std::string name;
  Value value;
  /// The value as it was typed.
  std::string text;
};

/// Reads "A=1 B='two words'", with any separator. A value in single quotes is a word, with the
/// escapes of an expression. Any other value runs up to the next separator that NAME= follows.
/// Throws Error if the text does not start with NAME=.
std::vector<Assignment> read_assignments(std::string_view text, char separator);

}  // namespace ocltune
