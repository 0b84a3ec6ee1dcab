#pragma once

#include <optional>
#include <string_view>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// A number as a spreadsheet writes it, with the given decimal mark ('.' or ',').
/// The other mark, a space or an apostrophe may group the digits in threes.
std::optional<Value> written_number(std::string_view text, char decimal_mark);

}  // namespace ocltune
