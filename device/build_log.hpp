#pragma once

#include <string>
#include <string_view>

namespace ocltune {

/// NVIDIA's compiler ignores `#line`, and reports "<kernel>:N" for line N of the inlined source.
/// This puts the file and line that the user knows in each such place.
std::string with_users_lines(std::string log, std::string_view source);

}  // namespace ocltune
